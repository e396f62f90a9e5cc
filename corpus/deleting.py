"""Taking rows out of the corpus, with whatever only they needed. Call these in a transaction."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Dataset
from corpus.images import viewer_files
from corpus.inventory import begin_change, flag_shared_images
from corpus.models import Exam, Image, Occurrence, Report, Sentence


def delete_reports(dataset: Dataset, ids: Collection[int]) -> QuerySet[Sentence]:
    """Returns the sentences that no report has any more, for the caller to deal with."""
    begin_change(dataset)
    reports, occurrences = (
        Report.objects.filter(pk__in=ids),
        Occurrence.objects.filter(report__in=ids),
    )
    sentences = set(occurrences.values_list("sentence", flat=True))
    bereft = list(reports.filter(is_current=True).values_list("exam", flat=True))
    reports.delete()
    earlier = Report.objects.filter(exam__in=bereft).values_list("exam", "pk", "issued")
    in_order = sorted(earlier, key=lambda row: (row[2].timestamp() if row[2] else 0, row[1]))
    latest = {exam: pk for exam, pk, _ in in_order}
    Report.objects.filter(pk__in=latest.values()).update(is_current=True)
    used = Occurrence.objects.filter(sentence=OuterRef("pk"))
    return dataset.sentences.filter(~Exists(used), pk__in=sentences)


def delete_images(dataset: Dataset, ids: Collection[int]) -> None:
    """With the copies and caches that no other row needs. Files read in place are left."""
    begin_change(dataset)
    images = list(Image.objects.filter(pk__in=ids))
    Image.objects.filter(pk__in=ids).delete()
    flag_shared_images(dataset, {image.pixel_digest for image in images if image.is_shared})
    remaining = Image.objects.filter(sha256__in=[image.sha256 for image in images])
    needed = set(remaining.values_list("sha256", flat=True))
    needed_paths = set(remaining.values_list("path", flat=True))
    gone = [image for image in images if image.sha256 not in needed]
    files = [path for image in gone for path in viewer_files(image).values()]
    files += [i.file for i in images if i.is_copy and i.path not in needed_paths]

    def delete_files() -> None:
        for file in files:
            file.unlink(missing_ok=True)

    transaction.on_commit(delete_files)


def delete_exams(dataset: Dataset, ids: Collection[int]) -> None:
    """After their reports and images. Patients who have no other exam go too."""
    begin_change(dataset)
    exams = Exam.objects.filter(pk__in=ids)
    patients = set(exams.values_list("patient", flat=True))
    exams.delete()
    dataset.patients.filter(pk__in=patients, exams=None).delete()
