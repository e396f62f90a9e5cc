"""Taking rows out of the corpus, with whatever only they needed. Call these in a transaction."""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Dataset
from common.bulk import Among
from corpus.image_rows import flag_shared_images
from corpus.images import delete_viewer_files
from corpus.inventory import begin_change
from corpus.models import (
    Exam,
    Image,
    ImageFile,
    LoggedDelivery,
    LoggedImage,
    Occurrence,
    Report,
    Sentence,
)
from corpus.sentence_rows import respell


def delete_reports(dataset: Dataset, ids: Collection[int]) -> QuerySet[Sentence]:
    """Returns the sentences that no report has any more, for the caller to deal with."""
    begin_change(dataset)
    sentences = set(Occurrence.objects.filter(report__in=ids).values_list("sentence", flat=True))
    Report.objects.filter(pk__in=ids).delete()
    respell(sentences)
    used = Occurrence.objects.filter(sentence=OuterRef("pk"))
    return dataset.sentences.filter(~Exists(used), pk__in=sentences)


def delete_images(dataset: Dataset, images: Collection[Image]) -> None:
    begin_change(dataset)
    Image.objects.filter(pk__in=[image.pk for image in images]).delete()
    flag_shared_images(dataset, {image.pixel_digest for image in images})
    delete_unneeded_files(images)


def delete_unneeded_files(images: Collection[ImageFile]) -> None:
    """On commit, those of their copies and caches that no row needs. Files read in place stay."""

    def delete_files() -> None:
        needed = files_in_use(image.sha256 for image in images)
        needed_content = {sha256 for sha256, _ in needed}
        for image in images:
            if image.is_copy and (image.sha256, image.path) not in needed:
                image.file.unlink(missing_ok=True)
            if image.sha256 not in needed_content:
                delete_viewer_files(image)

    transaction.on_commit(delete_files)


def files_in_use(sha256s: Iterable[str]) -> set[tuple[str, str]]:
    """The SHA-256 and path of each such file that a row of any dataset names."""
    among = Among("sha256", sha256s)
    return {
        *Image.objects.filter(among).values_list("sha256", "path"),
        *LoggedImage.objects.filter(among).values_list("sha256", "path"),
    }


def delete_exams(dataset: Dataset, ids: Collection[int]) -> None:
    """After their reports and images. Patients who have no other exam go too."""
    begin_change(dataset)
    exams = Exam.objects.filter(pk__in=ids)
    patients = set(exams.values_list("patient", flat=True))
    delete_unneeded_files(list(LoggedImage.objects.filter(delivery__exam__in=ids)))
    exams.delete()
    dataset.patients.filter(pk__in=patients, exams=None).delete()


def delete_refused_deliveries(dataset: Dataset, pseudonym: str) -> None:
    """A patient's records that were refused because another patient had their exam's id."""
    refused = LoggedDelivery.objects.filter(source__dataset=dataset, pseudonym=pseudonym)
    delete_unneeded_files(list(LoggedImage.objects.filter(delivery__in=refused)))
    refused.delete()
