from pathlib import Path

from django.conf import settings
from django.db import models

from accounts.models import Dataset, User
from corpus.formats import records
from corpus.formats.limits import MAX_ID_CHARACTERS
from jobs.models import Job


class Split(models.TextChoices):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


class Patient(models.Model):
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="patients", db_index=False)
    pseudonym = models.CharField(max_length=24)
    split = models.CharField(max_length=10, choices=Split)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["dataset", "pseudonym"], name="one_row_per_patient"),
        )


class Import(models.Model):
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="imports")
    name = models.CharField(max_length=255)
    paths = models.JSONField()
    options = models.JSONField(default=dict)
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")

    class Meta:
        ordering = ("-pk",)


class Rejection(models.Model):
    source = models.ForeignKey(Import, models.CASCADE, related_name="rejections")
    item = models.TextField()
    cause = models.TextField()

    class Meta:
        ordering = ("pk",)


class Exam(models.Model):
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="exams", db_index=False)
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="exams")
    source_id = models.CharField(max_length=MAX_ID_CHARACTERS)
    added_by = models.ForeignKey(Import, models.PROTECT, related_name="exams")
    age = models.PositiveSmallIntegerField(null=True)
    sex = models.CharField(max_length=1, blank=True)
    date = models.DateField(null=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["dataset", "source_id"], name="one_row_per_exam"),
        )


class Report(models.Model):
    """One version of an exam's report. Earlier ones stay, since label sets point to them."""

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="reports")
    added_by = models.ForeignKey(Import, models.PROTECT, related_name="reports")
    text = models.TextField()
    is_current = models.BooleanField(default=True)
    splitter_version = models.PositiveSmallIntegerField()


class Sentence(models.Model):
    """One distinct sentence. `text` is its first spelling; `digest` hashes the normalised form."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="sentences", db_index=False)
    digest = models.CharField(max_length=32)
    text = models.TextField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["dataset", "digest"], name="one_row_per_sentence"),
        )


class Occurrence(models.Model):
    """Where a sentence stands in a report."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="occurrences")
    sentence = models.ForeignKey(Sentence, models.PROTECT, related_name="occurrences")
    section = models.SmallIntegerField()
    start = models.IntegerField()
    end = models.IntegerField()


class Image(models.Model):
    class View(models.TextChoices):
        FRONTAL = records.FRONTAL
        LATERAL = records.LATERAL
        UNKNOWN = records.UNKNOWN

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="images", db_index=False)
    added_by = models.ForeignKey(Import, models.PROTECT, related_name="images")
    view = models.CharField(max_length=10, choices=View)
    # Relative to READROOM_HOME for an upload, so that the site can move; else absolute.
    path = models.TextField()
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64, db_index=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.UniqueConstraint(fields=["exam", "sha256", "name"], name="one_row_per_image"),
        )

    @property
    def file(self) -> Path:
        return settings.READROOM_HOME / self.path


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
