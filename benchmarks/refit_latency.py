"""On Open-i in Chromium: from the click on Refit, after a tag, to what moved on the page."""

import argparse
import contextlib
import os
import shutil
import time
from pathlib import Path

from benchmarks.browser import page_of  # isort: skip
from benchmarks.scratch import HOME, real_data
from tests.database.building import command, member, tag, url
from training.models import Run

# Playwright's synchronous API keeps an event loop running, which Django would object to.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
# What they say does not matter, as long as it changes labels.
TAGS = {
    "Low lung volumes.": "atelectasis",
    "Normal chest.": "mass",
}


def processor_seconds(site):
    """Of the site's processes, and of their children that have ended."""
    ticks = 0
    for pid in site.processes():
        with contextlib.suppress(OSError):
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("settings", nargs="*", metavar="KEY=VALUE")
parser.add_argument("--cache", type=Path, help="a site's cache folder, to spare the encoding")
options = parser.parse_args()
for folder in options.cache.glob("features-*") if options.cache else []:
    shutil.copytree(folder, HOME / "cache" / folder.name)

command("ingest", real_data() / "open-i", "--dataset", "open-i")
command("labels", "--dataset", "open-i", "--trust", "suggestions")
settings = [f"--set={setting}" for setting in options.settings]
command("train", "--dataset", "open-i", "--preset", "foundation", *settings)
dataset = Run.objects.get().dataset
admin = member(dataset, "scripted", "admin")

with page_of(admin) as (site, page):
    page.set_default_timeout(600_000)
    for text, finding in TAGS.items():
        tag(dataset, admin, text, finding)
        page.goto(site.url + url("run", dataset, Run.objects.first().pk))
        started, spent = time.monotonic(), processor_seconds(site)
        page.get_by_role("button", name="Refit").click()
        page.get_by_role("heading", name="Exams that moved most").wait_for()
        seconds, spent = time.monotonic() - started, processor_seconds(site) - spent
        print(
            f"{seconds:.1f} s, and {spent:.1f} CPU seconds, at a load of {os.getloadavg()[0]:.1f}"
        )
