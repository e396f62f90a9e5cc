"""Answer to next case at full depth, and window/level frame rate, in Chromium at 1920x1080.

Each case has two synthetic 3000x3000 16-bit images, and is read for 3 seconds.
"""

import numpy as np

from benchmarks.browser import TIME_KEY_PRESSES, page_of, percentiles  # isort: skip
from catalog.datasets import create_dataset
from catalog.demo.phantoms import draw_frontal
from tests.database.building import ingest, member, open_study, patients_in, url
from tests.dicoms import dicom

CASES = 21
random = np.random.default_rng(0)
phantom = np.asarray(draw_frontal([], 1000, random).resize((3000, 3000))).astype(np.uint16) * 250
frontal, lateral = (
    dicom(phantom + random.integers(0, 250, phantom.shape), bits=16) for _ in range(2)
)
dataset = create_dataset("Synthetic", None, synthetic=True)
rows = [
    {
        "exam_id": number,
        "patient_id": patient,
        "report": "Clear.",
        "frontal": frontal,
        "lateral": lateral,
    }
    for number, patient in zip(range(CASES), patients_in("test"), strict=False)
]
ingest(dataset, rows)
readers = [member(dataset, name, "reader") for name in ("scripted", "absent")]
study = open_study(dataset, None, readers, randoms=CASES)

with page_of(readers[0], viewport={"width": 1920, "height": 1080}) as (site, page):
    page.goto(site.url + url("read", dataset, study.pk))
    page.get_by_role("button", name="Read", exact=True).click()
    page.wait_for_selector("#answers button:enabled")
    shown = "() => document.querySelector('#answers button:enabled') && document.getElementById('position').textContent"
    page.evaluate(f"({TIME_KEY_PRESSES})({shown})")
    for _ in range(CASES - 1):
        page.wait_for_timeout(3000)
        page.keyboard.press("n")
    page.wait_for_timeout(2000)
    print(f"Next case: {percentiles(page.evaluate('timings'))}")

    page.mouse.move(400, 500)
    page.mouse.down()
    frames = page.evaluate(
        """async () => {
      const pane = document.querySelector(".pane"), started = performance.now();
      for (let frame = 0; frame < 200; frame++) {
        pane.dispatchEvent(new PointerEvent("pointermove", {clientX: 400 + frame, clientY: 500 + frame % 40}));
        await new Promise(requestAnimationFrame);
      }
      return 200_000 / (performance.now() - started);
    }"""
    )
    assert "window changed" in page.locator(".pane").first.inner_text()
    print(f"Window/level: {frames:.0f} frames a second")
