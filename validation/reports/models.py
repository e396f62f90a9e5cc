import functools
import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from accounts.models import Dataset, User
from curation.cohorts.models import Cohort
from curation.models import LabelSet
from jobs.models import Job
from validation.reports.results import Results
from validation.scores.models import Model

FOLDER = "validations"  # of the home


def new_file_name() -> str:
    return f"{uuid.uuid4().hex}.npz"


class Validation(models.Model):
    """One model's scores on one cohort, against one reference. Its results never change."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="validations")
    model = models.ForeignKey(Model, models.PROTECT, related_name="validations")
    other_model = models.ForeignKey(Model, models.PROTECT, null=True, related_name="comparisons")
    # Without one, the exams are those that the model's table lists, or a run's test split.
    cohort = models.ForeignKey(Cohort, models.PROTECT, null=True, related_name="validations")
    reference_kind = models.CharField(max_length=20)  # see `validation.reports.references.KINDS`
    reference_id = models.PositiveBigIntegerField()
    reference_name = models.CharField(max_length=250)
    # The reference, if it is a label set: a label is traced to its sentence through it.
    label_set = models.ForeignKey(LabelSet, models.PROTECT, null=True, related_name="validations")
    attributes = models.JSONField(default=list)  # the names of those that make subgroups

    job = models.OneToOneField(Job, models.PROTECT, related_name="validation")
    file_name = models.CharField(max_length=40, default=new_file_name)
    stored_results = models.JSONField(default=dict)
    removed_exams = models.PositiveIntegerField(default=0)  # which its results still count
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return f"Validation {self.pk}"

    @property
    def is_done(self) -> bool:
        return self.job.state == Job.State.DONE

    @functools.cached_property
    def results(self) -> Results:
        """Once it is done."""
        return Results.model_validate(self.stored_results)

    @property
    def file(self) -> Path:
        """See `validation.reports.exam_files`."""
        return settings.READROOM_HOME / FOLDER / self.file_name


class UploadedReference(models.Model):
    """Answers that came as a table. The table itself is not kept."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="uploaded_references")
    name = models.CharField(max_length=80)
    findings = models.JSONField()  # the keys of its columns
    exams = models.PositiveIntegerField()
    unmatched_rows = models.PositiveIntegerField()
    file_name = models.CharField(max_length=40, default=new_file_name)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-pk",)
        constraints = (
            models.UniqueConstraint(fields=["dataset", "name"], name="one_reference_per_name"),
        )

    def __str__(self) -> str:
        return self.name

    @property
    def file(self) -> Path:
        return settings.READROOM_HOME / FOLDER / self.file_name
