"""The tagger and the viewer, from a small window to a diagnostic monitor on its side."""

import gzip
import io

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

from corpus.formats.pixel_stream import encode_pixels
from corpus.formats.radiographs import decode_radiograph
from tests.dicoms import dicom
from tests.site.browsing import answer_case, open_as

LANDSCAPE = [(800, 600), (960, 700), (1024, 768), (1366, 768), (2560, 1440)]
PORTRAIT = [(600, 800), (1200, 1920), (1536, 2048)]
FAULTS = """([selector, mustFitHeight]) => {
  const nodes = [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
  const name = (node) => node.id || node.textContent.trim() || node.className;
  const faults = [];
  for (const [place, node] of nodes.entries()) {
    const a = node.getBoundingClientRect();
    if (a.left < 0 || a.right > innerWidth || (mustFitHeight && a.bottom > innerHeight + 0.5))
      faults.push(`${name(node)} is off the screen`);
    if (node.scrollWidth > node.clientWidth + 1) faults.push(`${name(node)} is clipped`);
    for (const other of nodes.slice(0, place)) {
      const b = other.getBoundingClientRect();
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across > 1 && down > 1) faults.push(`${name(node)} overlaps ${name(other)}`);
    }
  }
  return faults;
}"""
VIEWER_PARTS = ".bar :is(a, button, input, #position, #saving, .asked), .pane"
WHITE = np.pad(np.full((248, 198), 4095), 1)  # of a radiograph's shape


def serve(page, view, content):
    stream = gzip.decompress(encode_pixels(decode_radiograph(content)))
    page.route(f"**/{view}/pixels", lambda route: route.fulfill(body=stream))


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    for _ in range(3):
        page.evaluate("() => new Promise(requestAnimationFrame)")


def greys_of(locator):
    return np.asarray(PIL.Image.open(io.BytesIO(locator.screenshot())).convert("L"))


def start_reading(page, ward, username, study):
    open_as(page, ward, username, study)
    page.get_by_role("button", name="Read", exact=True).click()
    page.wait_for_selector("#answers button:enabled")


def test_the_tagger_never_overlaps_itself(ward, page):
    open_as(page, ward, "admin", "tagger")
    expect(page.locator("#card")).to_be_visible()
    parts = "#card, #contexts, .keys button, .head :is(select, input, #covered)"
    for width, height in LANDSCAPE + PORTRAIT:
        resize(page, width, height)
        assert page.evaluate(FAULTS, [parts, False]) == [], width
        assert page.locator("#card").bounding_box()["width"] > 0.4 * width
        expect(page.get_by_role("button", name="Accept")).to_be_in_viewport()


@pytest.mark.parametrize(("username", "study"), [("gil", "plain"), ("ann", "crowded")])
def test_the_viewers_controls_fit_and_its_views_stack_on_a_tall_window(ward, page, username, study):
    serve(page, "*", dicom(WHITE))
    aid = {"score": 0.7, "threshold": 0.5, "scale": "probability", "heat": [None, None]}
    page.route("**/aid/", lambda route: route.fulfill(json={"aid": [aid, aid]}))
    start_reading(page, ward, username, study)
    if study == "crowded":
        answer_case(page, "5")
        answer_case(page, "2")
        expect(page.locator("#aid")).to_contain_text("Model: 70%")
    for width, height in LANDSCAPE + PORTRAIT:
        resize(page, width, height)
        assert page.evaluate(FAULTS, [VIEWER_PARTS, True]) == [], width
        box = page.locator("#panes").bounding_box()
        assert box["height"] > 0.55 * height
        if (width, study) == (1366, "plain"):
            assert box["height"] > 0.85 * height, "each bar should take one row"
        # The height of a 4:5 image in half of the box, for the better way of halving it.
        side_by_side = min(box["height"], box["width"] / 2 * 1.25)
        stacked = min(box["height"] / 2, box["width"] * 1.25)
        white_rows = (greys_of(page.locator("canvas").first) == 255).any(axis=1).sum()
        assert white_rows == pytest.approx(max(side_by_side, stacked), rel=0.04), width


def test_a_lone_frontal_gets_the_whole_window_and_its_shutter_stays_black(ward, page):
    ramp = np.tile(np.linspace(1000, 2000, 200), (250, 1))
    shutter = {"CenterOfCircularShutter": [125, 100], "RadiusOfCircularShutter": 80}
    window = {"WindowCenter": 1500, "WindowWidth": 3000}
    serve(page, "frontal", dicom(ramp, "MONOCHROME1", ShutterShape="CIRCULAR", **shutter, **window))
    page.route("**/lateral/pixels", lambda route: route.fulfill(status=204))
    start_reading(page, ward, "gil", "plain")
    page.mouse.move(300, 300)
    for key in ("r", "i"):
        page.keyboard.press(key)
        resize(page, 1200, 1920)
        # The image is 1200 wide, so six times its size. The first rows hold the caption.
        shown = greys_of(page.locator("canvas").first)[60:] > 0
        assert shown.sum() == pytest.approx(np.pi * (6 * 80) ** 2, rel=0.01)
    expect(page.get_by_text("This exam has no lateral image.")).to_be_in_viewport()
