"""Key press to next sentence on screen, in Chromium, with 200,000 synthetic sentences."""

import random

from benchmarks.browser import TIME_KEY_PRESSES, page_of, percentiles  # isort: skip
from catalog.datasets import create_dataset
from catalog.demo.reports import draw_findings, write_report
from tests.database.building import ingest_reports, member, url

generator = random.Random(0)
reports = [
    write_report(draw_findings(generator), generator)
    + "".join(f" No change in nodule {number * 10 + own}." for own in range(10))
    for number in range(20_000)
]
dataset = create_dataset("Synthetic", None, synthetic=True)
ingest_reports(dataset, *reports)
sentences = dataset.sentence_states.count()

with page_of(member(dataset, "scripted", "curator")) as (site, page):
    page.goto(site.url + url("tagger", dataset))
    page.wait_for_selector("#card:visible")
    shown = "() => !document.getElementById('card').hidden && document.getElementById('sentence').textContent"
    page.evaluate(f"({TIME_KEY_PRESSES})({shown})")
    # Faster than anyone reads, and long enough for the queue's refresh to run meanwhile.
    for _ in range(100):
        page.keyboard.press("2")
        page.wait_for_timeout(400)
    print(f"{sentences:,} sentences: {percentiles(page.evaluate('timings'))}")
