"""The demo, installed from a wheel, with the tagger and the viewer driven by keyboard."""

import gzip
import io
import subprocess
import sys
import sysconfig
import venv

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

from corpus.formats.pixel_stream import encode_pixels
from corpus.formats.radiographs import decode_radiograph
from tests.dicoms import dicom
from tests.site.browsing import ROOT, Site, answer_case, join, wait_for

GRADES = "from review.models import Grade; print(*Grade.objects.filter(assignment__user__username='{}').values_list('position', 'answer'))"


def install_wheel(folder):
    """Into a new environment that sees this one's dependencies, and nothing of the checkout."""
    pip = [sys.executable, "-m", "pip", "--quiet"]
    build = ["wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, ROOT]
    subprocess.run([*pip, *build], check=True)
    venv.create(folder / "environment")
    [packages] = folder.glob("environment/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    pip += ["--python", folder / "environment/bin/python", "install", "--no-index"]
    subprocess.run([*pip, "--ignore-installed", "--no-deps", *folder.glob("*.whl")], check=True)
    subprocess.run([*pip, "readroom"], check=True)  # Fails unless its ranges admit what is here.
    return folder / "environment/bin/readroom"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    site = Site(folder / "home", [install_wheel(folder)])
    assert site.python("import ml; print(ml.__file__)").startswith(str(folder))
    site.start("demo")
    yield site
    site.stop()


@pytest.fixture(scope="module")
def admin(demo, browser):
    page = join(browser, demo.links[0], "lead")
    expect(page.locator(".synthetic")).to_be_visible()
    page.goto(f"{demo.url}/datasets/synthetic-demo/runs/1/")
    # Training would take both cores from the tests.
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    wait_for(lambda: not any("-m ml" in command for command in demo.processes().values()))
    return page


def start_reading(browser, link, serve=None, **options):
    page = join(browser, link, **options)
    if serve:
        page.context.route("**/frontal/pixels", serve)
    page.get_by_role("link", name="Start reading").click()
    page.get_by_role("button", name="Read", exact=True).click()
    return page


def test_a_failed_save_is_shown_and_survives_a_reload(demo, admin):
    admin.goto(f"{demo.url}/datasets/synthetic-demo/tag/?order=frequency")
    expect(admin.locator("#card")).to_be_visible()
    first = admin.locator("#sentence").inner_text()
    admin.keyboard.press("3")
    admin.keyboard.press("ArrowLeft")
    expect(admin.locator("#sentence")).to_have_text(first)
    expect(admin.locator("#saving")).to_have_text("Saved")

    admin.route("**/decide/", lambda route: route.abort())
    admin.keyboard.type("ptx?\ncmg\n\n")
    expect(admin.locator("#saving")).to_contain_text("1 not saved")
    admin.reload()
    expect(admin.locator("#saving")).to_contain_text("1 not saved")
    expect(admin.locator("#sentence")).not_to_have_text(first)
    admin.unroute("**/decide/")
    expect(admin.locator("#saving")).to_have_text("Saved")
    tags = demo.python(
        "from curation.models import Tag; print([(t.kind, sorted(t.findings.items())) for t in Tag.objects.filter(user__is_simulated=False)])"
    )
    assert tags == str(
        [
            ("ambiguous", []),
            ("", []),
            ("positive", [("cardiomegaly", "present"), ("pneumothorax", "uncertain")]),
        ]
    )


def test_a_double_press_or_a_dropped_connection_loses_and_doubles_no_grade(demo, admin, browser):
    page = start_reading(browser, demo.links[1])
    page.wait_for_timeout(1500)
    answer_case(page, "y")
    page.keyboard.press("y")
    expect(page.locator("#position")).to_contain_text("Case 2 of")

    def lose_the_receipt(route):
        route.fetch()
        route.abort()

    page.route("**/grade/", lose_the_receipt)
    answer_case(page, "n")
    expect(page.locator("#saving")).to_contain_text("not saved")
    page.reload()
    expect(page.locator("#position")).to_contain_text("Case 3 of")
    page.unroute_all(behavior="ignoreErrors")
    expect(page.locator("#saving")).to_have_text("Saved")
    page.keyboard.press("ArrowLeft")
    answer_case(page, "u")
    expect(page.locator("#position")).to_contain_text("Case 3 of")
    expect(page.locator("#saving")).to_have_text("Saved")
    assert (
        demo.python(GRADES.format("demo-reader-1"))
        == "(0, 'present') (1, 'absent') (1, 'cannot assess')"
    )


def test_no_answer_is_taken_on_a_preview(demo, admin, browser):
    held = []
    page = start_reading(browser, demo.links[2], lambda route: held.append(route))
    page.wait_for_timeout(1000)
    page.keyboard.press("y")
    expect(page.get_by_role("button", name="Present")).to_be_disabled()
    assert held
    assert demo.python(GRADES.format("demo-reader-2")) == ""


def test_the_viewer_shows_every_stored_pixel_sharply_and_measures_in_millimetres(
    demo, admin, browser
):
    # Noise in a narrow window high in the 16-bit range: any lost bit or blended pixel shows.
    noise = np.random.default_rng(0).integers(0, 256, (200, 300))
    file = dicom(
        noise + 40_000,
        "MONOCHROME1",
        16,
        WindowCenter=40_128,
        WindowWidth=256,
        PixelSpacing=[0.5, 0.5],
    )
    radiograph = decode_radiograph(file)
    stream = gzip.decompress(encode_pixels(radiograph))
    page = start_reading(
        browser, demo.links[3], lambda route: route.fulfill(body=stream), device_scale_factor=2
    )
    page.wait_for_selector("#answers button:enabled")
    page.mouse.move(300, 300)

    def shown_after(*keys):
        for key in keys:
            page.keyboard.press(key)
        page.wait_for_timeout(400)
        screen = np.asarray(
            PIL.Image.open(io.BytesIO(page.locator("canvas").first.screenshot())).convert("L")
        )[80:-8, 8:-8]
        return screen[np.ix_(screen.any(axis=1), screen.any(axis=0))]

    assert np.array_equal(shown_after("o"), 255 - noise)
    assert np.array_equal(shown_after("i", "h"), noise[:, ::-1])
    assert np.array_equal(shown_after("h", "t", "o"), np.rot90(noise, -1))
    page.keyboard.press("m")
    page.mouse.down()
    page.mouse.move(330, 340)
    page.mouse.up()
    # 50 CSS pixels are 100 of the screen's, and so of the image's.
    expect(page.locator(".pane").first).to_contain_text("50.0 mm")


@pytest.mark.full
def test_simulated_readers_fill_an_agreement_table_once_the_model_is_trained(demo, admin):
    admin.goto(f"{demo.url}/datasets/synthetic-demo/runs/1/")
    admin.get_by_role("button", name="Resume").click()

    def table():
        admin.goto(f"{demo.url}/datasets/synthetic-demo/agreement/")
        admin.wait_for_timeout(3000)
        # The study that is closed from the start asks only about the heart.
        return admin.locator("#table-4", has_text="consolidation").count()

    wait_for(table, 600)
    expect(admin.locator("#table-4")).to_contain_text("simulated-a")
