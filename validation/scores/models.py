from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Q

from accounts.models import Dataset
from training.models import Run

FOLDER = "scores"  # of the home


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
