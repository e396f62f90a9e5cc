"""Each kind of reference but the label set, which the other tests use."""

import pytest

from common.refusal import Refusal
from curation.checks.reading import close_check, save_reading
from review import references, studies
from tests.database import building
from tests.database.building import client_of, member, url
from tests.database.curation.checks.checking import draw, read_and_close
from tests.database.curation.cohorts.making import ingest_rows
from tests.database.validation.reports.validating import (
    eight_exams,
    outside_model,
    upload,
    validate,
)
from validation.reports.uploads import delete_reference
from validation.reports.validations import delete_validation
from validation.reports.wording import caveats

REPORTS = {"Large mass.": 0.9, "Odd shadow.": 0.3, "Maybe a mass.": 0.8, "No mass.": 0.4}


@pytest.fixture
def model(dataset):
    building.ingest_reports(dataset, *REPORTS)
    return outside_model(dataset, {"mass": {f"e{n}": s for n, s in enumerate(REPORTS.values())}})


def test_a_label_check_serves_once_closed_and_its_uncertain_answers_do_not_count(model, admin):
    check = draw(model.dataset, admin, size=4)
    with pytest.raises(Refusal, match="must be closed"):
        validate(model, kind="label-check", reference=check)
    said = {"Large mass.": "present", "Odd shadow.": "present", "Maybe a mass.": "uncertain"}
    read_and_close(check, admin, {text: {"mass": answer} for text, answer in said.items()})
    [mass] = validate(model, kind="label-check", reference=check).results.findings
    assert (mass.exams, mass.positives, mass.auc.value) == (3, 2, 0.5)


def test_an_enriched_label_check_is_weighted_back_to_the_dataset(dataset, admin):
    building.ingest_reports(dataset, *["Large mass."] * 4, *["The lungs are clear."] * 36)
    model = outside_model(dataset, {"mass": {f"e{n}": 0.5 for n in range(40)}})
    check = draw(dataset, admin, size=6, enriched=["mass"], per_finding=4)
    for sampled in check.sample.all():
        save_reading(sampled, admin, {"mass": "present"} if "mass" in sampled.report.text else {})
    close_check(check, admin)
    validation = validate(model, kind="label-check", reference=check)
    [mass] = validation.results.findings
    assert mass.positives / mass.exams > 0.3
    assert mass.prevalence.value == pytest.approx(4 / 40)
    assert "weighted" in caveats(validation)[-1]


def test_a_label_set_is_said_to_be_worth_what_its_label_check_found(model, admin):
    dataset = model.dataset
    for text in REPORTS:
        building.tag(dataset, admin, text, "mass" if text == "Large mass." else "negative")
    validation = validate(model, reference=building.build_labels(dataset))
    client, page = client_of(admin), url("validation", dataset, validation.pk)
    assert "No one has measured these labels" in client.get(page).text
    found = {text: {"mass": "present"} for text in ("Large mass.", "Odd shadow.")}
    read_and_close(draw(dataset, admin, size=4), admin, found)
    assert "On 4 checked reports, the labels have 50%" in client.get(page).text
    assert "sensitivity of 50%" in " ".join(client.get(f"{page}findings/mass/").text.split())


def test_a_studys_reference_standard_serves_and_is_called_enriched(dataset, admin, tmp_path):
    building.ingest_for_study(dataset)
    study = building.open_study(dataset, admin, [member(dataset, name, "reader") for name in "ab"])
    studies.close_study(study, admin)
    study.refresh_from_db()
    cases = list(study.cases.values_list("exam__source_id", flat=True))
    model = outside_model(dataset, {"cardiomegaly": {c: n / 10 for n, c in enumerate(cases)}})
    with pytest.raises(Refusal, match="have a reference standard"):
        validate(model, kind="study", reference=study)
    truths = [f"{case},cardiomegaly,{truth}" for case, truth in zip(cases, "0101", strict=False)]
    (tmp_path / "truth.csv").write_text("\n".join(["case,finding,truth", *truths]))
    references.upload_reference(study, admin, tmp_path / "truth.csv")
    validation = validate(model, kind="study", reference=study)
    [finding] = validation.results.findings
    assert (finding.exams, finding.auc.value) == (4, 3 / 4)
    assert "not drawn at random" in " ".join(caveats(validation))


@pytest.mark.parametrize(
    "table",
    [
        "exam_id,mass,CT date\na,0,x\nb,1,x\nc,0,x\nd,-1,x\ne,,x\nstranger,1,x\nb,1,x",
        "Follow-up by CT\n\nEXAM ID;Mass;CT date\r\nA;no;x\r\n\r\nb;Yes;x\r\nc;0,0;x\r\nzz;1;x\r\n",
    ],
)
def test_an_upload_is_read_as_people_save_it_and_says_what_it_left_out(dataset, table):
    model = eight_exams(dataset)
    uploaded = upload(dataset, table)
    assert (len(uploaded.unmatched_lines), uploaded.unknown_columns) == (1, ["CT date"])
    [mass] = validate(model, kind="upload", reference=uploaded.reference).results.findings
    assert (mass.exams, mass.positives, mass.auc.value) == (3, 1, 0.5)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("exam_id,mass\na,1\na,0", "line 3 contradicts line 2"),
        ("exam_id,mass\na,1\nb,0.7", "line 3: mass must be 1, 0, -1 or empty"),
        ("exam_id,tumour\na,1", "No column"),
        ("exam_id,mass\nstranger,1", "No id"),
        ("exam_id,mass\na,", "no answers"),
    ],
)
def test_an_unusable_upload_is_refused_and_stores_nothing(dataset, table, cause):
    eight_exams(dataset)
    with pytest.raises(Refusal, match=cause):
        upload(dataset, table)
    assert not dataset.uploaded_references.exists()


def test_an_upload_stays_while_a_validation_rests_on_it(
    dataset, django_capture_on_commit_callbacks
):
    model = eight_exams(dataset)
    reference = upload(dataset, "exam_id,mass\na,1\nb,0").reference
    validation = validate(model, kind="upload", reference=reference)
    with pytest.raises(Refusal, match="rests on this reference"):
        delete_reference(reference, None)
    files = [validation.file, reference.file]
    assert all(file.exists() for file in files)
    with django_capture_on_commit_callbacks(execute=True):
        delete_validation(validation, None)
        delete_reference(reference, None)
    assert not any(file.exists() for file in files)


@pytest.mark.parametrize("heading", ["Accession Number", "Acc No"])
def test_an_uploads_accession_numbers_are_not_taken_for_like_exam_ids(dataset, heading):
    ingest_rows(dataset, [{"exam_id": n, "accession": n + 1, "mass": 1} for n in (1, 2, 3)])
    model = outside_model(dataset, {"mass": {"1": 0.9, "2": 0.1, "3": 0.2}})
    reference = upload(dataset, f"{heading},mass\n2,1\n3,0\n4,0\n").reference
    [mass] = validate(model, kind="upload", reference=reference).results.findings
    assert (mass.exams, mass.positives, mass.auc.value) == (3, 1, 1)
