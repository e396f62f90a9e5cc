import operator
import uuid
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q

from accounts.models import Dataset, User
from common.uploads import uploads_folder
from corpus.attribute_text import decode_attributes
from corpus.formats import records
from corpus.formats.limits import MAX_ID_CHARACTERS
from jobs.models import Job

IMAGE_COPIES = "images"  # a folder of the home
# Checking these keys took a third of an import's time. Datasets and imports that hold rows are
# never deleted, and whatever adds or deletes occurrences does so under `begin_change`.
UNCHECKED: dict[str, Any] = {"db_constraint": False}
# Of an exam's images of one view, models and studies take the first in this order. So a raw image
# or a copy with an overlay is used only if the proper one is missing.
BEST_FIRST = ("rendition", "place", "pk")


class Split(models.TextChoices):
    TRAIN = records.TRAIN
    VALIDATION = records.VALIDATION
    TEST = records.TEST


class Inventory(models.Model):
    """What a dataset holds. Whoever changes its exams locks this row, and renews `revision`."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, primary_key=True)
    revision = models.UUIDField(default=uuid.uuid4)
    counts = models.JSONField(default=dict)  # see `corpus.inventory.StoredCounts`

    class Meta:
        db_table = "corpus_holdings"  # its name since 0.1.0


class Patient(models.Model):
    dataset = models.ForeignKey(
        Dataset, models.PROTECT, related_name="patients", db_index=False, **UNCHECKED
    )
    pseudonym = models.CharField(max_length=24)
    split = models.CharField(max_length=10, choices=Split)
    # If the id has leading zeros, the pseudonym that it would have without them.
    unpadded = models.CharField(max_length=24, blank=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["dataset", "pseudonym"], name="one_row_per_patient"),
        )


class Import(models.Model):
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="imports")
    name = models.CharField(max_length=255)
    paths = models.JSONField()
    options = models.JSONField(default=dict)
    label_options = models.JSONField(default=dict)  # for the set that ready labels become
    preview_job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    undo_job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    records_read = models.PositiveIntegerField(default=0)  # where a killed job goes on
    records_checksum = models.PositiveBigIntegerField(default=0)
    records_taken = models.PositiveIntegerField(default=0)
    keeps_non_chest = models.BooleanField(default=False)

    class Meta:
        ordering = ("-pk",)

    @property
    def files(self) -> list[Path]:
        return [settings.READROOM_HOME / path for path in self.paths]

    @property
    def is_uploaded(self) -> bool:
        return any(uploads_folder() in file.parents for file in self.files)

    @property
    def scratch(self) -> Path:
        return uploads_folder() / f"import-{self.pk}"

    @property
    def state(self) -> str:
        if self.undo_job:
            return "undone" if self.undo_job.state == Job.State.DONE else "undoing"
        return self.job.state if self.job else "preview"


class Rejection(models.Model):
    source = models.ForeignKey(Import, models.CASCADE, related_name="rejections")
    item = models.TextField()
    cause = models.TextField()

    class Meta:
        ordering = ("pk",)


class Exam(models.Model):
    dataset = models.ForeignKey(
        Dataset, models.PROTECT, related_name="exams", db_index=False, **UNCHECKED
    )
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="exams")
    source_id = models.CharField(max_length=MAX_ID_CHARACTERS)
    study_uid = models.CharField(max_length=64, blank=True)
    added_by = models.ForeignKey(Import, models.PROTECT, related_name="exams", **UNCHECKED)
    age = models.PositiveSmallIntegerField(null=True)
    sex = models.CharField(max_length=1, blank=True)
    date = models.DateField(null=True)
    # The split that its record asked for. Its patient may have had another by then.
    asked_split = models.CharField(max_length=10, blank=True)
    # Empty if the exam has none, or goes by it. Several exams may share one.
    accession = models.CharField(max_length=MAX_ID_CHARACTERS, blank=True, db_default="")
    # See `corpus.attribute_text`.
    attributes = models.TextField(blank=True, db_default="")

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["dataset", "source_id"], name="one_row_per_exam"),
        )
        indexes = (
            models.Index(fields=["study_uid"], condition=~Q(study_uid=""), name="by_uid"),
            models.Index(fields=["accession"], condition=~Q(accession=""), name="by_accession"),
        )

    @property
    def attribute_pairs(self) -> dict[str, str]:
        return decode_attributes(self.attributes)

    @property
    def images_best_first(self) -> list["Image"]:
        return sorted(self.images.all(), key=operator.attrgetter(*BEST_FIRST))


class ReadyLabels(models.Model):
    """An exam's labels as a table gave them, until its import has made a label set."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="ready_labels")
    exam = models.ForeignKey(Exam, models.CASCADE, related_name="+")
    pairs = models.JSONField()  # a finding's name, and its label as in `formats.records`


class Report(models.Model):
    """One version of an exam's report. Earlier ones stay, since label sets point to them."""

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="reports")
    added_by = models.ForeignKey(Import, models.PROTECT, related_name="reports", **UNCHECKED)
    text = models.TextField()
    is_current = models.BooleanField(default=True)
    status = models.CharField(max_length=12, blank=True)  # a `formats.records.ReportStatus`
    issued = models.DateTimeField(null=True)
    splitter_version = models.PositiveSmallIntegerField()


class Sentence(models.Model):
    """One distinct sentence. `text` is its first spelling; `digest` hashes the normalised form."""

    dataset = models.ForeignKey(
        Dataset, models.PROTECT, related_name="sentences", db_index=False, **UNCHECKED
    )
    digest = models.CharField(max_length=32)
    text = models.TextField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["dataset", "digest"], name="one_row_per_sentence"),
        )


class Occurrence(models.Model):
    """Where a sentence stands in a report."""

    pk = models.CompositePrimaryKey("report", "start")
    report = models.ForeignKey(
        Report, models.CASCADE, related_name="occurrences", db_index=False, **UNCHECKED
    )
    sentence = models.ForeignKey(Sentence, models.PROTECT, related_name="occurrences", **UNCHECKED)
    section = models.SmallIntegerField()
    start = models.IntegerField()
    end = models.IntegerField()


class KeptSentence(models.Model):
    """A tagged sentence that outlived its report. Removing that report's patient deletes it."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    pseudonym = models.CharField(max_length=24)


class ImageFile(models.Model):
    """What is known of an image from its file and its record."""

    class View(models.TextChoices):
        FRONTAL = records.FRONTAL
        LATERAL = records.LATERAL
        OTHER = records.OTHER
        UNKNOWN = records.UNKNOWN

    view = models.CharField(max_length=10, choices=View)
    projection = models.CharField(max_length=2, blank=True)  # stays if the view is changed
    rendition = models.PositiveSmallIntegerField(default=0)  # see `formats.dicom_renditions`
    # Why it is no chest radiograph. While this is set, `view` is "other".
    set_aside = models.CharField(max_length=100, blank=True)
    view_if_chest = models.CharField(max_length=10, blank=True)
    # Relative to READROOM_HOME for an upload, so that the site can move; else absolute.
    path = models.TextField()
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64, db_index=True)
    pixel_digest = models.CharField(max_length=32, db_index=True)  # the same whatever the header
    has_burned_in_text = models.BooleanField(default=False)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    class Meta:
        abstract = True

    @property
    def facts(self) -> dict[str, Any]:
        """This class's fields, for making one kind of row from the other."""
        return {field.name: getattr(self, field.name) for field in ImageFile._meta.fields}

    @property
    def frontal_projection(self) -> str:
        return self.projection if self.view == self.View.FRONTAL else ""

    @property
    def file(self) -> Path:
        return settings.READROOM_HOME / self.path

    @property
    def is_copy(self) -> bool:
        """Readroom's own file, and not one that is read in place."""
        return self.path.startswith(f"{IMAGE_COPIES}/")


class Image(ImageFile):
    exam = models.ForeignKey(Exam, models.CASCADE, related_name="images", db_index=False)
    added_by = models.ForeignKey(Import, models.PROTECT, related_name="images")
    place = models.PositiveIntegerField(default=0)  # among its exam's images, by arrival
    is_sorted = models.BooleanField(default=False)  # a person chose its view, so imports leave it
    is_shared = models.BooleanField(default=False)  # another patient has the same pixels

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.UniqueConstraint(fields=["exam", "pixel_digest", "name"], name="one_image_row"),
        )
        indexes = (
            models.Index(fields=["id"], condition=Q(view=records.UNKNOWN), name="to_sort"),
            models.Index(fields=["pixel_digest"], condition=Q(is_shared=True), name="shared"),
            models.Index(fields=["id"], condition=Q(has_burned_in_text=True), name="burned_in"),
            models.Index(fields=["id"], condition=~Q(set_aside=""), name="set_aside"),
        )


class LoggedDelivery(models.Model):
    """A `corpus.deliveries.Delivery`. An exam that one import brought in one piece has none."""

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="deliveries")
    source = models.ForeignKey(Import, models.PROTECT, related_name="deliveries", **UNCHECKED)
    exam_key = models.CharField(max_length=MAX_ID_CHARACTERS)
    study_uid = models.CharField(max_length=64, blank=True)
    pseudonym = models.CharField(max_length=24)
    has_patient_id = models.BooleanField()
    unpadded = models.CharField(max_length=24, blank=True)
    split = models.CharField(max_length=10, choices=Split)
    age = models.PositiveSmallIntegerField(null=True)
    sex = models.CharField(max_length=1, blank=True)
    date = models.DateField(null=True)
    accession = models.CharField(max_length=MAX_ID_CHARACTERS, blank=True, db_default="")
    attributes = models.TextField(blank=True, db_default="")
    # Most texts are stored as a report already, and are then not stored again in `text`.
    report = models.ForeignKey(
        Report, models.DO_NOTHING, null=True, related_name="+", db_index=False, **UNCHECKED
    )
    text = models.TextField(blank=True)
    status = models.CharField(max_length=12, blank=True)
    issued = models.DateTimeField(null=True)
    is_refused = models.BooleanField(default=False)

    class Meta:
        ordering = ("pk",)
        indexes = (
            models.Index(fields=["exam_key"], name="deliveries_by_key"),
            models.Index(
                fields=["study_uid"], condition=~Q(study_uid=""), name="deliveries_by_uid"
            ),
        )


class LoggedImage(ImageFile):
    delivery = models.ForeignKey(LoggedDelivery, models.CASCADE, related_name="images")

    class Meta:
        ordering = ("pk",)


class Removal(models.Model):
    """A removed patient, known only by keyed digests. See `corpus.removed`."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="removals")
    job = models.OneToOneField(Job, models.PROTECT, related_name="removal")
    digests = models.JSONField(default=list)  # emptied when it is lifted
    result = models.JSONField(default=dict)  # for its job, should that be killed before it ends
    lifted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ("-pk",)


class Embargo(models.Model):
    """While this row exists, `user` sees nothing of the split but the images they must grade."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="embargoes")
    user = models.ForeignKey(User, models.CASCADE, related_name="embargoes")
    split = models.CharField(max_length=10, choices=Split)
    holder = models.CharField(max_length=50)  # what imposed it, and will lift it

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["holder", "user"], name="one_embargo_per_holder"),
        )
