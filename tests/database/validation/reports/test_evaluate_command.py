import csv
import gzip
import io

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from tests.database.building import command
from tests.database.curation.cohorts.making import ingest_rows, make_cohort
from tests.database.validation.reports.validating import eight_exams, outside_model, upload

LABELS = "Data_Entry_2017_v2020.csv.gz"


def evaluate(model, *options):
    return command("evaluate", "--dataset=Ward", f"--model={model}", *options)


@pytest.mark.parametrize("is_whole", [False, pytest.param(True, marks=pytest.mark.full)])
def test_the_published_aucs_of_a_chexnet_are_reproduced_to_six_places(
    real_data, tmp_path, is_whole
):
    """The quick run leaves out the 80% of the label table that has no scores."""
    scores = real_data / "scores" / "chexnet-scores.csv.gz"
    with gzip.open(scores, "rt") as file:
        scored = {line.partition(",")[0] for line in file}
    with gzip.open(real_data / "chestx-ray14" / LABELS, "rt") as file:
        lines = [line for line in file if is_whole or line.partition(",")[0] in scored]
    (tmp_path / LABELS).write_bytes(gzip.compress("".join(lines).encode(), 1))
    command("ingest", tmp_path / LABELS, "--dataset=nih")
    assert command("scores", scores, "--dataset=nih", "--model=CheXNet")["exams"] == 22_433

    findings = command("evaluate", "--dataset=nih", "--model=CheXNet")["findings"]

    with (real_data / "scores" / "chexnet-aucs.csv").open() as file:
        rows = csv.DictReader(file)
        published = {row["label"].replace("_", " "): float(row["auc"]) for row in rows}
    assert len(published) == 14
    assert {name: own["auc"] for name, own in findings.items()} == pytest.approx(
        published, abs=5e-7
    )
    for own in findings.values():
        assert own["exams"] == 22_433 and own["ci_low"] < own["auc"] < own["ci_high"]


def test_repeating_every_exam_four_times_narrows_no_interval(dataset):
    random = np.random.default_rng(0)
    labels = (random.random(80) < 0.3).astype(int)
    noise = random.random(80) + 0.4 * labels
    exams = [(f"e{n}-{copy}", n) for n in range(80) for copy in range(4)]
    ingest_rows(
        dataset, [{"exam_id": e, "patient_id": f"p{n}", "mass": labels[n]} for e, n in exams]
    )
    for name, listed in (("Once", exams[::4]), ("Fourfold", exams)):
        outside_model(dataset, {"mass": {exam: noise[n] for exam, n in listed}}, name, "score")

    once, fourfold = (evaluate(name)["findings"]["mass"] for name in ("Once", "Fourfold"))

    assert (once["exams"], fourfold["exams"], fourfold["patients"]) == (80, 320, 80)
    for end in ("ci_low", "ci_high"):
        assert fourfold[end] == pytest.approx(once[end])


def test_a_cohort_or_another_reference_is_named_and_an_undefined_auc_is_null(dataset):
    eight_exams(dataset)
    make_cohort(dataset, "Healthy", ids=["e", "f"])
    mass = evaluate("vendor", "--cohort=healthy")["findings"]["mass"]
    assert [mass[key] for key in ("exams", "positives", "auc", "ci_low")] == [2, 0, None, None]
    panel = upload(dataset, "exam_id,mass\na,0\nb,1\nc,0\n").reference
    assert evaluate("vendor", f"--upload={panel.pk}")["findings"]["mass"]["auc"] == 0.5

    printed = io.StringIO()
    call_command("evaluate", "--dataset=Ward", "--model=Vendor", stdout=printed)
    assert "tested on 7 exams of 6 patients" in printed.getvalue()
    assert "0.875" in printed.getvalue()


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--model=Other", "no model 'Other'"),
        ("--label-set=999999", "no label set 999999"),
        (f"--label-set={10**30}", "no label set 1000"),
        ("--cohort=Children", "no cohort 'Children'"),
        ("--against=Vendor", "another model"),
        ("--attribute=ward", "no attribute 'ward'"),
    ],
)
def test_what_cannot_be_evaluated_is_refused_with_its_cause(dataset, option, cause):
    eight_exams(dataset)
    with pytest.raises(CommandError, match=cause):
        evaluate("Vendor", option)
    assert not dataset.validations.exists()
