"""A served site under `benchmarks.scale`: taggers, pages and memory, timed over loopback HTTP."""

import os
import re
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urljoin

import numpy as np
import requests
from django.conf import settings

from curation.labels.label_sets import label_job
from curation.refresh_requests import request_refresh
from jobs.dispatch import send
from jobs.models import Job
from tests.database.building import client_of, member
from tests.site.browsing import Site, wait_for

TAGGERS, DECISIONS, AHEAD = 20, 40, 4


def sentences_of(cards):
    return [each["id"] for card in cards for each in (card, *card["family"])]


class Person:
    def __init__(self, site, dataset, name, role="curator"):
        self.session, self.url = requests.Session(), f"{site.url}/datasets/{dataset.slug}/"
        token = uuid.uuid4().hex
        self.session.cookies.update(
            {
                "sessionid": client_of(member(dataset, name, role)).cookies["sessionid"].value,
                "csrftoken": token,
            }
        )
        self.session.headers["X-CSRFToken"] = token
        self.times, self.served = {"next sentences": [], "save a tag": []}, []

    def timed(self, times, method, path, **options):
        started = time.perf_counter()
        response = self.session.request(method, self.url + path, **options)
        times.append(1000 * (time.perf_counter() - started))
        assert response.ok, (path, response.status_code)
        return response

    def tag(self, count, pause, first_pause=0):
        """As the tagging page does: it holds a few cards, and asks for more when they run low."""
        time.sleep(first_pause)
        cards = []
        for _ in range(count):
            started = time.monotonic()
            if len(cards) < AHEAD:
                asked = {"held": sentences_of(cards), "count": AHEAD}
                answer = self.timed(self.times["next sentences"], "POST", "tag/next/", json=asked)
                self.served += sentences_of(answer.json()["cards"])
                cards += answer.json()["cards"]
            sentences = sentences_of([cards.pop(0)])
            tag = {
                "action": "tag",
                "key": str(uuid.uuid4()),
                "sentences": sentences,
                "kind": "neutral",
            }
            self.timed(self.times["save a tag"], "POST", "tag/decide/", json=tag)
            time.sleep(max(0, pause - (time.monotonic() - started)))


def measure(dataset):
    site = Site(settings.READROOM_HOME, DATABASE_URL="")
    site.environment = dict(os.environ)  # with the database that is already filled
    site.start()
    try:
        # A large dataset's next refresh then waits for minutes, and a small one's does not.
        _finish(request_refresh(dataset, None))
        _pages(site, dataset)
        alone = Person(site, dataset, "scripted-alone")
        alone.tag(160, 0)
        _report("one tagger", [alone])
        _crowd(site, dataset, "label builds", lambda: send(label_job(dataset, None)))
        _crowd(site, dataset, "refreshes", lambda: request_refresh(dataset, None))
        status = Path(f"/proc/{site.process.pid}/status").read_text()
        own, resident = (
            int(re.search(rf"{name}:\s*(\d+)", status)[1]) / 1024 for name in ("RssAnon", "VmRSS")
        )
        print(f"web process: {resident:.0f} MB resident, {own:.0f} MB without mapped files")
    finally:
        site.stop()


def _finish(job):
    wait_for(lambda: Job.objects.filter(pk=job.pk, state="done").exists(), 900)


def _crowd(site, dataset, work, start_job):
    crowd = [Person(site, dataset, f"scripted-{n}") for n in range(TAGGERS)]
    done = threading.Event()

    def keep_working():
        while not done.is_set():
            _finish(start_job())

    with ThreadPoolExecutor(TAGGERS + 1) as pool:
        working = pool.submit(keep_working)
        try:
            list(
                pool.map(
                    lambda n: crowd[n].tag(DECISIONS, 1, AHEAD * n / (TAGGERS - 1)), range(TAGGERS)
                )
            )
        finally:
            done.set()
        working.result()
    _report(f"{TAGGERS} taggers during {work}", crowd)
    served = [sentence for person in crowd for sentence in person.served]
    print(f"  served twice: {len(served) - len(set(served))} of {len(served)}")


def _report(title, people):
    print(title)
    for name in people[0].times:
        times = [each for person in people for each in person.times[name]]
        print("  {}: median {:.0f} ms, p95 {:.0f} ms".format(name, *np.percentile(times, [50, 95])))


def _pages(site, dataset):
    lead = Person(site, dataset, "scripted-lead", "admin")
    newest, older = dataset.label_sets.values_list("pk", flat=True)[:2]
    commonest = dataset.sentence_states.order_by("-reports").first().pk
    broadest = max(dataset.rules.all(), key=lambda rule: rule.impact.get("matches", 0)).pk
    searches = ("effusion", "lingula+subtle", "unicorn", "A00000777")
    paths = [
        "",
        "imports/",
        "imports/1/",
        "images/sort/",
        "images/flagged/",
        "jobs/",
        "audit/",
        "runs/",
        "exams/",
        "exams/7/",
        "exams/?split=test",
        "exams/?finding=nodule",
        "exams/?view=frontal",
        *(f"{page}/?search={words}" for page in ("exams", "sentences") for words in searches),
        "tag/",
        "tag/progress/",
        "tag/transfer/",
        "rules/",
        f"rules/{broadest}/",
        "ontology/",
        "sentences/",
        f"sentences/{commonest}/",
        "sentences/?state=disputed",
        "sentences/?finding=tube",
        "labels/",
        f"labels/{newest}/",
        f"labels/{newest}/findings/nodule/",
        "labels/noise/",
        f"labels/{newest}/compare/?with={older}",
        "studies/",
        "studies/new/",
        "agreement/",
    ]
    slowest = {}
    for path in paths:
        times = []
        for _ in range(11):
            lead.timed(times, "GET", path)
        slowest[path] = np.percentile(times[1:], 95)
    print(f"the slowest of {len(paths)} pages, by p95")
    for path in sorted(slowest, key=slowest.get)[:-9:-1]:
        print(f"  /{path}: {slowest[path]:.0f} ms")

    sizes, waiting = {}, re.findall(r'src="([^"]+\.js)"', lead.session.get(f"{lead.url}tag/").text)
    for address in (each for each in waiting if each not in sizes):
        script = requests.get(site.url + address).text
        sizes[address] = len(script.encode())
        waiting += [urljoin(address, name) for name in re.findall(r'from "(\.[^"]+)"', script)]
    print(f"the tagging page's script: {sum(sizes.values()) / 1000:.0f} kB")
