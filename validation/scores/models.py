import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Q

from accounts.models import Dataset
from jobs.models import Job
from training.models import Run
from validation.scores.choices import Choices

FOLDER = "scores"  # of the home


def new_folder_name(dataset: Dataset) -> str:
    """It names the dataset, so that removing a patient finds what a killed job left."""
    return f"{dataset.pk}-{uuid.uuid4().hex[:20]}"


class Model(models.Model):
    """Whatever gives exams scores: a finished run, or a table from elsewhere.

    `validation.scores.reading` reads either kind. The scores never change.
    """

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="models")
    name = models.CharField(max_length=80)
    version = models.CharField(max_length=40, blank=True)
    notes = models.TextField(max_length=5000, blank=True)
    is_simulated = models.BooleanField(default=False)
    run = models.OneToOneField(Run, models.CASCADE, null=True, related_name="model")
    folder_name = models.CharField(max_length=32, blank=True)
    stored_findings = models.JSONField(default=list)  # read them through `findings_of`
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-pk",)
        constraints = (
            models.UniqueConstraint(
                fields=["dataset", "name", "version"],
                condition=Q(run=None),
                name="one_model_per_version",
            ),
        )

    def __str__(self) -> str:
        return self.full_name + (" (simulated)" if self.is_simulated else "")

    @property
    def full_name(self) -> str:
        return f"{self.name} {self.version}".strip()

    @property
    def is_outside(self) -> bool:
        return self.run_id is None

    @property
    def folder(self) -> Path:
        """An outside model's. See `validation.scores.score_files`."""
        return settings.READROOM_HOME / FOLDER / self.folder_name


class ScoreImport(models.Model):
    """A table of scores on its way to being a model, and then the record of how it came."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="score_imports")
    file_name = models.CharField(max_length=255)
    path = models.TextField(blank=True)  # emptied once the file has been read
    stored_choices = models.JSONField(default=dict)
    preview_job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    # The same table sent again leads to the same model.
    model = models.ForeignKey(Model, models.CASCADE, null=True, related_name="imports")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-pk",)

    @property
    def file(self) -> Path:
        return settings.READROOM_HOME / self.path

    @property
    def choices(self) -> Choices:
        return Choices.model_validate(self.stored_choices)

    @property
    def newest_job(self) -> Job | None:
        return self.job or self.preview_job

    @property
    def is_busy(self) -> bool:
        return self.newest_job is not None and self.newest_job.is_active


class ScoreRejection(models.Model):
    """A row or a column that was not taken as it stood."""

    source = models.ForeignKey(ScoreImport, models.CASCADE, related_name="rejections")
    item = models.TextField()
    cause = models.TextField()

    class Meta:
        ordering = ("pk",)
