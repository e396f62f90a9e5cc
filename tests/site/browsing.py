"""A real site in a process of its own, and Chromium to use it. Benchmarks use these too."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import psycopg2
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
PASSWORD = "a long test password"


@contextlib.contextmanager
def chromium():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return result


class Site:
    def __init__(self, home, program=(sys.executable, ROOT / "manage.py"), **variables):
        self.home, self.program, self.process = home, program, None
        self.environment = {**os.environ, **variables, "READROOM_HOME": str(home)}
        self.environment["DJANGO_SETTINGS_MODULE"] = "readroom.settings"
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        if url := self.environment.get("DATABASE_URL"):
            name = f"site_{uuid.uuid4().hex}"
            with contextlib.closing(psycopg2.connect(url)) as server:
                server.autocommit = True
                server.cursor().execute(f"CREATE DATABASE {name}")
            self.environment["DATABASE_URL"] = urlsplit(url)._replace(path=f"/{name}").geturl()

    def run(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, cwd=self.home.parent, capture_output=True, text=True
        )

    def result(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def python(self, code):
        """What the code prints, run with the site's models at hand."""
        done = self.run("shell", "--verbosity=0", "--command", code)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def migrate(self):
        self.python("from common.commands import prepare_database; prepare_database()")

    def start(self, *arguments, port=0):
        self.log = self.home.with_suffix(".log")
        with self.log.open("w") as log:
            command = [*self.program, *(arguments or ["serve"]), f"--port={port}"]
            self.process = subprocess.Popen(
                command, env=self.environment, cwd=self.home.parent, stdout=log, stderr=log
            )

        def started():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"running at (\S+)/", self.log.read_text())

        self.url = wait_for(started, 180)[1]
        self.links = re.findall(r"http\S+/join/\S+", self.log.read_text())

    def processes(self):
        """Every process of this site, by id, with its command line. Linux only."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"READROOM_HOME={self.home}\0".encode() in (folder / "environ").read_bytes():
                    found[int(folder.name)] = (folder / "cmdline").read_text().replace("\0", " ")
        return found

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(30)


def join(browser, link, username=None, **context_options):
    """A page signed in through a one-time link. Its `problems` collects errors in the console."""
    options = {"viewport": {"width": 1366, "height": 768}, **context_options}
    page = browser.new_context(**options).new_page()
    page.set_default_timeout(120_000)
    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    page.on("console", lambda line: line.type == "error" and page.problems.append(line.text))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(link)
    if username:
        page.get_by_label("Username").fill(username)
    for box in page.locator("[type=password]").all():
        box.fill(PASSWORD)
    page.get_by_role("button", name="Continue").click()
    return page


def answer_case(page, key):
    """Wait until the viewer takes an answer, as a reader would, and give one."""
    page.wait_for_selector("#answers button:enabled")
    page.wait_for_timeout(350)
    page.keyboard.press(key)


def sign_in(page, site, username):
    """In a tab of its own, so that `page` stays as it is. Whoever was signed in no longer is."""
    # Without a CSRF cookie, a polling page and this tab would race to set one.
    page.context.clear_cookies(name="sessionid")
    tab = page.context.new_page()
    tab.goto(site.url)
    tab.get_by_label("Username").fill(username)
    tab.get_by_label("Password").fill(PASSWORD)
    tab.keyboard.press("Enter")
    tab.get_by_role("button", name="Sign out").wait_for()
    return tab


def open_as(page, site, username, name):
    sign_in(page, site, username).close()
    page.goto(site.url + site.paths[name])
