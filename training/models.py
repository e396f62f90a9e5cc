import functools
import json
import uuid
from typing import Any

from django.conf import settings
from django.db import models

from accounts.models import Dataset
from curation.models import LabelSet
from jobs.models import Job
from ml.recipes import Recipe
from ml.run_folder import RunFolder


class Run(models.Model):
    """One training of one model on one label set. Its state is its job's."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="runs")
    label_set = models.ForeignKey(LabelSet, models.PROTECT, related_name="runs")
    job = models.OneToOneField(Job, models.PROTECT, related_name="run")
    preset = models.CharField(max_length=30)
    overrides = models.JSONField(default=dict)  # as typed
    recipe_settings = models.JSONField()  # in full, so that a later change to the preset leaves it
    folder_name = models.UUIDField(default=uuid.uuid4)
    device = models.CharField(max_length=100, blank=True)
    exams = models.JSONField(default=dict)  # by split, and those left out for lack of a frontal
    history = models.JSONField(default=list)
    summary = models.JSONField(default=dict)

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return f"Run {self.pk} ({self.preset})"

    @property
    def recipe(self) -> Recipe:
        return Recipe.from_json(self.recipe_settings)

    @property
    def folder(self) -> RunFolder:
        return RunFolder(settings.READROOM_HOME / "runs" / self.folder_name.hex)

    @property
    def is_finished(self) -> bool:
        return self.job.state == Job.State.DONE

    @functools.cached_property
    def results(self) -> dict[str, Any]:
        return json.loads(self.folder.results.read_text())

    @property
    def finding_keys(self) -> list[str]:
        return [finding["key"] for finding in self.label_set.findings]

    @property
    def finding_names(self) -> list[str]:
        return [finding["name"] for finding in self.label_set.findings]
