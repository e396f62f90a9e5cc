import csv
import shutil

import pytest
from playwright.sync_api import expect

from tests.site.browsing import answer_case, join

pytestmark = pytest.mark.site


def slice_of_open_i(source, folder, exams):
    (folder / "images").mkdir(parents=True)
    uids = None
    for name in ("indiana_reports.csv", "indiana_projections.csv"):
        with (source / name).open(newline="") as file:
            header, *rows = csv.reader(file)
        uids = uids or {row[0] for row in rows[:exams]}
        rows = [row for row in rows if row[0] in uids]
        if "projections" in name:
            rows[0][2] = rows[1][2] = ""  # The first exam's frontal and lateral, to be sorted.
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
    for _, filename, _ in rows:
        if (source / "images" / filename).exists():
            shutil.copy(source / "images" / filename, folder / "images")
    return shutil.make_archive(folder, "zip", folder)


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def test_a_team_walks_the_loop_in_the_browser(site, browser, real_data, tmp_path):
    archive = slice_of_open_i(real_data / "open-i", tmp_path / "slice", 300)
    site.start()
    admin = join(browser, site.links[0], "lead")
    admin.get_by_label("Name").fill("Slice")
    click(admin, "Create")
    click(admin, "Next: Import reports", "link")
    admin.get_by_label("Upload").set_input_files(archive)
    click(admin, "Preview")
    click(admin, "Import")
    expect(admin.locator(".tiles")).to_contain_text("300 exams added")
    click(admin, "Sort them", "link")
    expect(admin.locator("fieldset.current")).to_be_visible()
    admin.keyboard.type("fl\n")
    expect(admin.locator("main")).to_contain_text("Saved the view of 2 images")
    click(admin, "Exams", "link")
    expect(admin.locator("tbody tr").first).to_contain_text("frontal, lateral")

    people = {}
    click(admin, "People", "link")
    for name in ("tagger", "reader-a", "reader-b", "reader-c"):
        admin.get_by_label("Username").fill(name)
        admin.get_by_label("Curator:" if name == "tagger" else "Reader:").check()
        click(admin, "Invite")
        expect(admin.locator(".note.success")).to_contain_text(name)
        people[name] = join(browser, admin.locator("#link").input_value())

    tagger = people.pop("tagger")
    click(tagger, "Tag", "link")
    tagger.get_by_label("Order").select_option("frequency")
    tagger.wait_for_url("**order=frequency**")
    seen = set()
    for _ in range(12):
        expect(tagger.locator("#card")).to_be_visible()
        seen.add(tagger.locator("#sentence").inner_text())
        tagger.keyboard.press("Enter" if tagger.locator("#chips > *").count() else "2")
    expect(tagger.locator("#saving")).to_have_text("Saved")
    assert len(seen) == 12
    click(tagger, "Rules", "link")
    click(tagger, "Review the proposals", "link")
    expect(tagger.locator(".sample li")).to_have_count(10)
    click(tagger, "Approve")

    click(tagger, "Labels", "link")
    tagger.get_by_label("Suggestions too").check()
    click(tagger, "Build")
    click(tagger, "Label set 1 (with suggestions)", "link")
    click(tagger, "cardiomegaly", "link")
    expect(tagger.locator("main table")).to_contain_text("ardiomegaly")

    click(admin, "Train", "link")
    admin.get_by_label("quick-lstm").check()
    admin.get_by_text("Advanced settings").click()
    admin.get_by_label("Overrides").fill("epochs=2\nimage_size=64\ncrop_size=64")
    click(admin, "Launch")
    expect(admin.locator("main")).to_contain_text("mean AUC", timeout=180_000)

    click(admin, "Test it against readers", "link")
    admin.get_by_label("Title").fill("Heart size")
    admin.get_by_label("cardiomegaly").check()
    admin.get_by_label("Positive pool").fill("2")
    admin.get_by_label("Random pool").fill("4")
    click(admin, "Draw the cases")
    expect(admin.locator("main")).to_contain_text("2 positive", timeout=180_000)
    for name in people:
        admin.get_by_label("Reader", exact=True).select_option(label=name)
        click(admin, "Assign")
        expect(admin.locator("#live")).to_contain_text(name)
    click(admin, "Open the study")
    expect(admin.locator("h1")).to_contain_text("open")

    for reader, keys in zip(people.values(), ("yyyyyy", "yyyyyy", "yyynnn"), strict=True):
        reader.reload()
        click(reader, "Start reading", "link")
        click(reader, "Read")
        for key in keys:
            answer_case(reader, key)
        reader.locator("#sign-off").click()
        expect(reader.locator("main")).to_contain_text("You have signed off")

    click(admin, "Close and compute agreement")
    # A and B always agree, and C agrees with each on half: pairs of 1, 0.5 and 0.5.
    expect(admin.locator("#table-4 tbody td")).to_have_text(
        ["cardiomegaly", "0.750", "0.750", "0.500", "0.667"]
    )
    expect(admin.locator("#table-2 tbody td").nth(2)).to_contain_text("/")
    expect(admin.locator("#table-2")).not_to_contain_text("undefined")
    for page in (admin, tagger, *people.values()):
        assert page.problems == []
    assert "Traceback" not in site.log.read_text()
