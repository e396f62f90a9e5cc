"""Takes the manual's pictures from the demo again: python -m tests.pictures"""

import io
import json
import tempfile
from pathlib import Path

import PIL.Image
from PIL.Image import Quantize

from tests.site.browsing import ROOT, Site, chromium, join

FOLDER = ROOT / "docs/pictures"
WIDTH = 1200
# The demo's tagging is nearly done, so a second dataset shows how it starts.
FILL = """
import json
from django.conf import settings
from django.core.management import call_command
from accounts.invitations import issue_link
from catalog.datasets import found_or_created
from catalog.demo.filling import fill_demo, waiting_readers
from curation.rules.evidence import worth_reviewing
from curation.visibility import Visible

demo = fill_demo(None, print)
fresh = found_or_created("synthetic", synthetic=True)
call_command("ingest", settings.READROOM_HOME / "synthetic/exams.csv", dataset=fresh.name)
reader = waiting_readers(demo)[0]
rule = worth_reviewing(Visible(reader, fresh))[0]
print(json.dumps([rule.pk, issue_link(reader, "")]))
"""


def save(page, name, height, part=None, method=Quantize.FASTOCTREE):
    """The top of the page, or the page from one part of it on."""
    page.wait_for_load_state("load")
    top = page.locator(part).first.bounding_box()["y"] - 12 if part else 0
    area = {"x": 0, "y": top, "width": WIDTH, "height": height}
    picture = PIL.Image.open(io.BytesIO(page.screenshot(clip=area, full_page=True)))
    small = picture.convert("RGB").quantize(method=method)
    small.save(FOLDER / f"{name}.png", optimize=True)


def take_pictures(site, browser, rule, reader_link):
    window = {"viewport": {"width": WIDTH, "height": 700}}
    page = join(browser, site.links[0], "admin", **window)
    demo, fresh = (f"{site.url}/datasets/{name}" for name in ("synthetic-demo", "synthetic"))
    for name, address, height in (
        ("home", f"{demo}/", 800),
        ("rule", f"{fresh}/rules/{rule}/", 680),
        ("labels", f"{demo}/labels/1/", 670),
        ("label-check", f"{demo}/labels/checks/1/", 610),
        ("validation", f"{demo}/validations/1/", 800),
        ("study-design", f"{demo}/studies/new/", 900),
        ("study-results", f"{demo}/studies/2/results/", 820),
    ):
        assert page.goto(address).ok, address
        save(page, name, height)

    page.goto(f"{demo}/validations/1/findings/cardiomegaly/")
    save(page, "subgroups", 465, "h2:has-text('subgroup')")
    page.goto(f"{fresh}/tag/?finding=pleural-effusion")
    page.wait_for_selector("#card:visible")
    save(page, "tagger", 560)

    page = join(browser, site.url + reader_link, **window)
    page.get_by_role("link", name="Start reading").click()
    page.get_by_role("button", name="Read", exact=True).click()
    page.wait_for_selector("#answers button:enabled")
    save(page, "reading", 700, method=Quantize.MAXCOVERAGE)  # The other makes bands of greys.


def main(home):
    FOLDER.mkdir(exist_ok=True)
    site = Site(home)
    site.migrate()
    rule, reader_link = json.loads(site.python(FILL).splitlines()[-1])
    site.start("serve", "--web-only")
    try:
        with chromium() as browser:
            take_pictures(site, browser, rule, reader_link)
    finally:
        site.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "home")
