"""A whole cross-over study in the browser, checked by a calculation that shares no code with it."""

import csv
import hashlib
import io
import json

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect
from scipy import stats
from sklearn.metrics import roc_auc_score

from tests.site.browsing import join
from tests.site.test_every_page import faults_of
from tests.site.test_whole_loop import click
from tests.site.trial_ward import EXAMS, HEIGHT, JUDGE, MODEL_SCORES, NARROWEST, PANEL, READERS

TRUTH = np.arange(EXAMS) % 2 == 0
STEPS = ("aided", "unaided")
# Aided and unaided, by reader and exam.
SCORES = np.array(
    [
        [[100, 0, 80, 55, 50, 10, 70, 20], [90, 5, 60, 65, 40, 40, 75, 30], [85, 20, 70, 30, 45, 50, 60, 9]],
        [[90, 0, 15, 60, 55, 45, 65, 20], [70, 30, 25, 75, 55, 49, 80, 55], [60, 65, 4, 25, 50, 70, 75, 5]],
    ]
)  # fmt: skip


def do(ward, action):
    """What it prints last."""
    printed = ward.python(f"from tests.site.trial_ward import *; with_its_jobs_alone({action})")
    return printed.rpartition("\n")[2]


@pytest.fixture
def pages(ward, browser):
    links = json.loads(do(ward, "fill"))
    pages = {name: join(browser, ward.url + link) for name, link in links.items()}
    yield pages
    for page in pages.values():
        page.context.close()


def design_and_open(admin, ward):
    click(admin, "Studies", "link")
    click(admin, "Design a study", "link")
    admin.get_by_label("Title").fill("Does the model help?")
    admin.get_by_label("cardiomegaly").check()
    expect(admin.get_by_label("Washout in days")).to_be_hidden()
    admin.get_by_label("Cross-over").check()
    admin.get_by_label("Readers answer with").select_option("score")
    admin.get_by_label("Marks").select_option("box")
    admin.get_by_label("Cohort").select_option(label="Chosen")
    admin.get_by_label("An adjudicator decides").check()
    admin.get_by_label("The panel reads with the report").check()
    click(admin, "Draw the cases")
    expect(admin.locator("h1")).to_contain_text("draft")
    do(ward, "building.run_jobs")
    expect(admin.locator("main")).to_contain_text("8 in all")
    roles = dict.fromkeys(READERS, "reader") | dict.fromkeys(PANEL, "panel")
    for name, role in (roles | {JUDGE: "adjudicator"}).items():
        admin.get_by_label("Reader", exact=True).select_option(label=name)
        admin.get_by_label("As", exact=True).select_option(role)
        admin.get_by_label("Years of experience").fill("5")
        click(admin, "Assign")
        expect(admin.locator("#live")).to_contain_text(name)
    click(admin, "Open the study")
    expect(admin.locator("main")).to_contain_text("Fingerprint")


def read_together(pages, answer, positions):
    """`answer` is given a person's name, their page and the number of the exam on it."""
    for page in pages.values():
        click(page, "My reading", "link")
        click(page, "Start reading", "link")
        click(page, "Read")
    for shown, position in enumerate(positions, 1):
        for page in pages.values():
            expect(page.locator("#position")).to_contain_text(f"Case {shown} of {len(positions)}")
            page.wait_for_selector("#answers button:enabled")
        page.wait_for_timeout(350)
        for name, page in pages.items():
            preview = page.request.get(f"{page.url}{position}/frontal/preview").body()
            answer(name, page, PIL.Image.open(io.BytesIO(preview)).width - NARROWEST)
    for page in pages.values():
        page.locator("#sign-off").click()
        expect(page.locator("main")).to_contain_text("signed off")


def answer(name, page, exam):
    if name in READERS:
        is_aided = "with the model" in page.locator(".bar .pill").inner_text()
        aid = f"Model: {MODEL_SCORES[exam]:.0%}" if is_aided else ""
        assert page.locator("#aid").inner_text().partition(",")[0] == aid
        if (name, exam, is_aided) == (READERS[0], 0, True):
            mark_upper_left_quarter_while_mirrored(page)
        page.keyboard.type(f"{SCORES[int(not is_aided), READERS.index(name), exam]}\n")
        return
    expect(page.locator("#report")).to_contain_text("cardiomegaly" if TRUTH[exam] else "clear")
    if name == JUDGE:
        expect(page.locator("#panel-answers li")).to_have_text(["absent", "present"])
    errs = (name, exam) in {(PANEL[0], 2), (PANEL[1], 3)}
    page.keyboard.press("y" if TRUTH[exam] != errs else "n")


def mark_upper_left_quarter_while_mirrored(page):
    pane = page.locator(".pane").first.bounding_box()
    x, y = pane["x"] + pane["width"] / 2, pane["y"] + pane["height"] / 2
    page.mouse.move(x, y)
    page.keyboard.type("hk")
    page.mouse.down()
    page.mouse.move(pane["x"] + pane["width"] - 1, pane["y"] - 1)
    page.mouse.up()


def obuchowski_rockette(scores, truth):
    """With DeLong's covariance and Hillis' degrees of freedom, for two treatments."""
    readers = scores.shape[1]
    aucs = np.array([[roc_auc_score(truth, own) for own in step] for step in scores])
    wins = (1 + np.sign(scores[..., truth, None] - scores[..., None, ~truth])) / 2
    gains = wins[0] - wins[1]  # readers x positives x negatives
    covariance = np.cov(gains.mean(2)) / truth.sum() + np.cov(gains.mean(1)) / (~truth).sum()
    between_readers = covariance[~np.eye(readers, dtype=bool)].mean()
    assert between_readers > 0  # Or else it would count as 0, and go unchecked.
    differences = aucs[0] - aucs[1]
    of_readers = differences.var(ddof=1) / readers
    se = np.sqrt(of_readers + between_readers)
    df = (readers - 1) * (se**2 / of_readers) ** 2
    p = 2 * stats.t.sf(abs(differences.mean()) / se, df)
    return aucs.mean(1), {"difference": differences.mean(), "se": se, "df": df, "p": p}


def test_a_crossover_study_with_a_panel_gives_what_its_exported_grades_give(ward, pages):
    admin = pages["organiser"]
    design_and_open(admin, ward)
    study = admin.url

    read_together({name: pages[name] for name in (*READERS, *PANEL)}, answer, range(EXAMS))
    expect(pages[READERS[0]].locator("main")).to_contain_text("Your second sitting opens on")
    read_together({JUDGE: pages[JUDGE]}, answer, range(2))
    admin.reload()
    expect(admin.get_by_text("in washout until")).to_have_count(len(READERS))
    click(admin, "Amend the study, or note a deviation", "link")
    admin.get_by_label("Washout in days").fill("0")
    admin.get_by_label("Reason").fill("Simulated readers forget at once.")
    click(admin, "Save, and list it as a deviation")
    expect(admin.locator("main")).to_contain_text("changed from 28 to 0 days")
    reader = pages[READERS[0]]
    reader.reload()
    click(reader, "Read")
    assert faults_of(reader) == []
    click(reader, "← Stop for now", "link")
    read_together({name: pages[name] for name in READERS}, answer, range(EXAMS, 2 * EXAMS))
    click(admin, "Close and analyse")
    expect(admin.locator("h1")).to_contain_text("closed")
    token = do(ward, "analyse")
    admin.reload()
    expect(admin.locator("main")).to_contain_text("6 were unanimous, 0 by majority and 2 adjud")

    def table(name):
        return list(csv.DictReader(admin.request.get(study + name).text().splitlines()))

    scores, truth = np.full(SCORES.shape, -1), np.zeros(EXAMS, bool)
    for row in table("grades.csv"):
        if row["counts"] == "1":
            exam = int(row["case"][1:])
            scores[STEPS.index(row["step"]), READERS.index(row["reader"]), exam] = row["rating"]
            truth[exam] = row["reference"] == "1"
    assert (scores == SCORES).all() and (truth == TRUTH).all()
    [mark] = table("marks.csv")
    box = [int(mark[name]) for name in ("x", "y", "width", "height")]
    assert (mark["case"], box) == ("e0", [0, 0, NARROWEST // 2, HEIGHT // 2])

    aucs, expected = obuchowski_rockette(scores, truth)
    expect(admin.locator("main")).to_contain_text(f"{expected['difference']:+.3f}")
    api = study.replace("/datasets/", "/api/v1/datasets/")
    results = admin.request.get(f"{api}results/", headers={"Authorization": f"Bearer {token}"})
    [finding] = results.json()["findings"]
    [primary] = [each["mrmc"] for each in finding["endpoints"] if each["standing"] == "primary"]
    assert [each["value"] for each in primary["estimates"]] == pytest.approx(aucs)
    assert {name: primary[name] for name in expected} == pytest.approx(expected)
    sensitivity = next(each for each in finding["endpoints"] if each["endpoint"] == "sensitivity")
    assert [each["value"] for each in sensitivity["mrmc"]["estimates"]] == pytest.approx(
        (scores[..., truth] >= 50).mean((1, 2))
    )
    protocol = admin.request.get(f"{study}protocol.json").body()
    expect(admin.locator("main")).to_contain_text(hashlib.sha256(protocol).hexdigest())
    assert [problem for page in pages.values() for problem in page.problems] == []
