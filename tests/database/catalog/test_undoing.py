import datetime

import numpy as np
import PIL.Image
import pytest
from django.db import transaction
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from accounts.models import Dataset
from catalog.importing import create_import, start_import
from catalog.sorting import set_views
from catalog.undoing import request_undo
from common.refusal import Refusal
from corpus.formats.records import ExamRecord, ImageRecord, ReadOptions, ReportStatus, Source
from corpus.inventory import counts_of
from corpus.models import Image, LoggedDelivery, Report
from corpus.report_history import report_status
from curation.labels.label_sets import delete_label_set
from jobs.dispatch import run_job
from tests.database.building import (
    build_labels,
    client_of,
    ingest,
    ingest_paths,
    labels_of,
    run_jobs,
    tag,
    url,
)
from tests.dicoms import dicom

ROWS = [
    {
        "exam_id": "1",
        "patient_id": "mrn-77",
        "report": "Clear lungs. No edema.",
        "frontal": 1,
        "lateral": 2,
    },
    {
        "exam_id": "2",
        "patient_id": "mrn-77",
        "report": "CLEAR LUNGS",
        "frontal": dicom([[0, 9], [5, 7]]),
    },
    {"exam_id": "3", "frontal": 3},
]


def test_undoing_restores_the_earlier_report_and_keeps_tags_until_labels_depend_on_it(
    dataset, admin
):
    first = ingest(dataset, ROWS)
    second = ingest(
        dataset, [{"exam_id": "1", "report": "Nodule. Mass."}, {"exam_id": "9", "frontal": 9}]
    )
    tag(dataset, admin, "Nodule.", "nodule")
    request_undo(second, admin)
    run_jobs()
    assert Report.objects.get(exam__source_id="1", is_current=True).text == ROWS[0]["report"]
    assert (dataset.exams.count(), dataset.patients.count(), Image.objects.count()) == (3, 2, 4)
    assert sorted(dataset.sentences.values_list("text", flat=True)) == [
        "Clear lungs.",
        "No edema.",
        "Nodule.",
    ]
    label_set = build_labels(dataset, trust="suggestions")
    assert labels_of(label_set) == {"1": {}, "2": {}}
    with pytest.raises(Refusal, match=f"label set {label_set.pk} depends on it"):
        request_undo(first, admin)
    delete_label_set(label_set)
    request_undo(first, admin)
    run_jobs()
    assert not dataset.exams.exists()


def test_exams_that_a_second_import_repeats_outlast_the_first_with_their_ids_and_sorted_views(
    dataset, admin
):
    first = ingest(dataset, ROWS)
    assert not LoggedDelivery.objects.exists()
    ingest(dataset, ROWS[:1])
    exam = dataset.exams.get(source_id="1")
    lateral = exam.images.get(view="lateral")
    set_views(dataset, admin, {lateral.pk: "other"})
    request_undo(first, admin)
    run_jobs()
    assert (dataset.exams.get(), exam.reports.get().text) == (exam, ROWS[0]["report"])
    assert exam.images.get(view="other") == lateral
    assert counts_of(dataset).model_dump() == {"patients": 1, "exams": 1, "reports": 1, "images": 2}


def test_a_table_of_labels_that_came_twice_keeps_its_label_set(dataset, admin, tmp_path):
    (tmp_path / "labels.csv").write_text("exam_id,cardiomegaly\na,1\nb,0\n")
    first, second = (ingest_paths(dataset, tmp_path) for _ in range(2))
    request_undo(first, admin)
    run_jobs()
    assert labels_of(dataset.label_sets.get()) == {"a": {"cardiomegaly": 1}, "b": {}}
    request_undo(second, admin)
    run_jobs()
    assert not dataset.label_sets.exists()


def test_discarding_from_a_preview_left_open_does_not_undo_the_import(dataset, admin):
    source = ingest(dataset, ROWS)
    client_of(admin).post(url("undo-import", dataset, source.pk) + "?discard")
    run_jobs()
    assert dataset.exams.count() == 3


# Few values, so that imports often meet. "1.1" is one exam's id and another's study UID.
RECORDS = st.fixed_dictionaries(
    {
        "exam_id": st.sampled_from(["a", "b", "1.1"]),
        "study_uid": st.sampled_from(["", "", "1.1"]),
        "patient_id": st.sampled_from(["", "p", "p", "q"]),
        "age": st.sampled_from([None, 30, 40]),
        "report": st.sampled_from(["", "Clear.", "Edema. Clear.", "Mass."]),
        "status": st.sampled_from(ReportStatus),
        "issued": st.sampled_from([None, None, 1, 2]),
        "images": st.lists(
            st.tuples(st.integers(0, 2), st.sampled_from(["frontal", "unknown"])), max_size=2
        ),
    }
)
IMPORTS = st.tuples(
    st.sampled_from(["", "test", "train"]), st.lists(RECORDS, min_size=1, max_size=3)
)
# A number undoes that one of the remaining imports.
STEPS = st.lists(st.one_of(IMPORTS, IMPORTS, st.integers(0, 3)), min_size=3, max_size=7)


def contents(dataset):
    exams = {
        exam.source_id: (
            (exam.study_uid, exam.age, exam.patient.pseudonym, exam.patient.split),
            report_status(exam),
            sorted(exam.reports.values_list("text", "is_current", "status", "issued")),
            [(i.name, i.view, i.is_shared) for i in exam.images_best_first],
        )
        for exam in dataset.exams.all()
    }
    sentences = sorted(dataset.sentences.values_list("text", flat=True))
    return exams, dataset.patients.count(), sentences, counts_of(dataset)


@pytest.mark.parametrize("examples", [20, pytest.param(600, marks=pytest.mark.full)])
def test_after_any_imports_and_undos_a_dataset_is_what_the_remaining_imports_give(
    admin, tmp_path, monkeypatch, examples
):
    for seed in range(3):
        noise = np.random.default_rng(seed).integers(0, 255, (8, 8), np.uint8)
        PIL.Image.fromarray(noise).save(tmp_path / f"{seed}.png")
    # The records go in as readers give them, since no one format can say all of this.
    monkeypatch.setattr("corpus.ingest.read_ahead", iter)
    monkeypatch.setattr("catalog.undoing.BATCH_SIZE", 1)

    def bring(dataset, split, rows):
        records = []
        for row in rows:
            record = ExamRecord("row", **row, split=split)
            record.issued = row["issued"] and datetime.datetime(
                2024, 1, row["issued"], tzinfo=datetime.UTC
            )
            record.images = [
                ImageRecord(f"{n}.png", tmp_path / f"{n}.png", v) for n, v in row["images"]
            ]
            records.append(record)
        monkeypatch.setattr("corpus.ingest._open", lambda source: [Source("", 1, iter(records))])
        source = create_import(dataset, [tmp_path], ReadOptions())
        run_job(start_import(source, None)[0].pk)
        source.refresh_from_db()
        assert source.state == "done" or "No exam could" in source.job.error
        return source

    @hypothesis_settings(max_examples=examples, suppress_health_check=[HealthCheck.too_slow])
    @given(STEPS, st.integers(0, 1))
    def check(steps, last):
        with transaction.atomic():
            dataset = Dataset.objects.create(name="Undone", slug="undone")
            remaining = []
            for step in [*steps, last]:
                if not isinstance(step, int):
                    remaining.append((bring(dataset, *step), step))
                elif remaining:
                    source, _ = remaining.pop(step % len(remaining))
                    job = request_undo(source, admin)
                    run_job(job.pk)
                    job.refresh_from_db()
                    assert job.state == "done", list(job.log.values_list("text"))
            fresh = Dataset.objects.create(name="Fresh", slug="fresh")
            for _, step in remaining:
                bring(fresh, *step)
            assert contents(dataset) == contents(fresh)
            transaction.set_rollback(True)

    # The refresh that follows each job is slow, and changes none of this.
    monkeypatch.setattr("jobs.dispatch._wake_worker", lambda job: None)
    check()
