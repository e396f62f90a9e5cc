"""Taking one import's deliveries back, so that exams are what the other imports alone make them.

Call these in a transaction. `used_by` names, by import, something that depends on its exams.
"""

from collections.abc import Collection

from django.db.models import F

from common.bulk import Among
from corpus import deleting
from corpus.inventory import begin_change
from corpus.joining import JoinedExam, Joiner, exam_ids_named, keys_of, load_exams
from corpus.models import (
    Exam,
    Image,
    Import,
    KeptSentence,
    LoggedDelivery,
    Occurrence,
    Patient,
    Report,
)
from corpus.storing import save_contents


def take_back_own_exams(source: Import, ids: Collection[int], used_by: dict[int, str]) -> None:
    """For exams that no other import has delivered."""
    patients = set(Exam.objects.filter(pk__in=ids).values_list("patient__pseudonym", flat=True))
    _delete_contents(source, ids)
    deleting.delete_exams(source.dataset, ids)
    _settle_splits(source, patients, used_by)


def take_back_shared_exams(source: Import, ids: Collection[int], used_by: dict[int, str]) -> None:
    """Join the other imports' deliveries anew. Rows that stay keep their ids."""
    dataset = source.dataset
    begin_change(dataset)
    before = _with_related_exams(source, ids, used_by)
    order = _order_of_imports(source)
    remaining = [(d, exam) for exam in before for d in exam.deliveries if d.source_id != source.pk]
    remaining.sort(key=lambda pair: (order[pair[0].source_id], pair[0].logged_as))
    LoggedDelivery.objects.filter(exam__in=[exam.pk for exam in before]).delete()

    joiner = Joiner(dataset, before, [delivery for delivery, _ in remaining])
    origins = []
    for delivery, was_in in remaining:
        delivery.logged_as = 0
        exam, _ = joiner.add(delivery, was_in)
        origins.append((exam, was_in))
    gone = _hand_on_ids(before, joiner.exams, origins)
    _delete_contents(source, gone)
    Exam.objects.filter(pk__in=gone).delete()
    joiner.save()

    reports, images = save_contents(dataset, joiner.exams)
    # A label set may point to a text that the report had while several imports were under way.
    in_use = used_by.keys() - {source.pk}
    _delete_reports(source, [report.pk for report in reports if report.added_by_id not in in_use])
    deleting.delete_images(dataset, images)
    deleting.delete_unneeded_files([i for e in before for d in e.deliveries for i in d.images])
    _settle_splits(source, {exam.pseudonym for exam in [*before, *joiner.exams]}, used_by)


def _with_related_exams(
    source: Import, ids: Collection[int], used_by: dict[int, str]
) -> list[JoinedExam]:
    """Without this import, a delivery may join any exam with which it shares an id or a UID."""
    logged = LoggedDelivery.objects.filter(source__dataset=source.dataset)
    logged_exams = logged.values_list("exam", flat=True)
    exams: dict[int, JoinedExam] = {}
    while new := [pk for pk in ids if pk not in exams]:
        loaded = load_exams(new, used_by)
        exams.update((exam.pk, exam) for exam in loaded)
        keys = keys_of(delivery for exam in loaded for delivery in exam.deliveries)
        ids = exam_ids_named(source.dataset, keys)
        ids.update(logged_exams.filter(Among("exam_key", keys)))
        ids.update(logged_exams.exclude(study_uid="").filter(Among("study_uid", keys)))
    return [exams[pk] for pk in sorted(exams)]


def _order_of_imports(source: Import) -> dict[int, int]:
    """By when they were started, which need not be the order in which they were uploaded."""
    return dict(source.dataset.imports.exclude(job=None).values_list("pk", "job"))


def _hand_on_ids(
    before: list[JoinedExam], after: list[JoinedExam], origins: list[tuple[JoinedExam, JoinedExam]]
) -> set[int]:
    """Give each exam the id that its name had, or else its first delivery. Returns those left."""
    free = {exam.pk for exam in before}
    by_name = {exam.source_id: exam for exam in before}
    namesakes = [(exam, by_name[exam.source_id]) for exam in after if exam.source_id in by_name]
    for exam, earlier in [*namesakes, *origins]:
        if not exam.pk and earlier.pk in free:
            exam.pk = earlier.pk
            free.remove(earlier.pk)
    return free


def _delete_contents(source: Import, ids: Collection[int]) -> None:
    _delete_reports(source, list(Report.objects.filter(exam__in=ids).values_list("pk", flat=True)))
    deleting.delete_images(source.dataset, list(Image.objects.filter(exam__in=ids)))


def _delete_reports(source: Import, ids: Collection[int]) -> None:
    """A tagged sentence stays, so that no radiologist's work is lost."""
    places = Occurrence.objects.filter(report__in=ids)
    owners = set(places.values_list("sentence", "report__exam__patient__pseudonym"))
    unused = deleting.delete_reports(source.dataset, ids)
    unused.filter(tags=None).delete()
    kept = set(unused.values_list("pk", flat=True))
    KeptSentence.objects.bulk_create(
        KeptSentence(sentence_id=sentence, pseudonym=pseudonym)
        for sentence, pseudonym in owners
        if sentence in kept
    )


def _settle_splits(source: Import, pseudonyms: Collection[str], used_by: dict[int, str]) -> None:
    """Put each patient in the split that the first remaining delivery asks for."""
    patients = source.dataset.patients.filter(Among("pseudonym", pseudonyms))
    exams = Exam.objects.filter(patient__in=list(patients.values_list("pk", flat=True)))
    rows = list(exams.values_list("pk", "patient", "patient__split", "added_by", "asked_split"))
    logged = LoggedDelivery.objects.filter(
        Among("exam", (row[0] for row in rows)), pseudonym=F("exam__patient__pseudonym")
    )
    asked = list(logged.values_list("exam", "exam__patient", "source", "split"))
    logged_exams = {exam for exam, *_ in asked}
    for exam, patient, split, added_by, asked_split in rows:
        if exam not in logged_exams:
            asked.append((exam, patient, added_by, asked_split or split))

    order = _order_of_imports(source)
    settled = {patient for _, patient, _, added_by, _ in rows if added_by in used_by}
    splits = {patient: split for _, patient, split, _, _ in rows}
    for _, patient, by, split in sorted(asked, key=lambda row: (order[row[2]], row[0])):
        if by != source.pk and patient not in settled:
            settled.add(patient)
            if split != splits[patient]:
                Patient.objects.filter(pk=patient).update(split=split)
