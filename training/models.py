import functools
import uuid
from dataclasses import dataclass

from django.conf import settings
from django.db import models

from accounts.models import Dataset
from curation.cohorts.models import Cohort
from curation.models import LabelSet
from jobs.models import Job
from ml.earlier_results import name_checkpoints
from ml.recipes import Recipe
from ml.results import Epoch, RunResults, Summary
from ml.run_folder import RunFolder


@dataclass
class ExamCounts:
    train: int
    validation: int
    test: int
    without_frontal: int  # left out, of all splits


class Run(models.Model):
    """One training of one model on one label set. Its state is its job's."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="runs")
    label_set = models.ForeignKey(LabelSet, models.PROTECT, related_name="runs")
    # It narrows all three splits of the label set.
    cohort = models.ForeignKey(Cohort, models.PROTECT, null=True, related_name="runs")
    refit_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="refits")
    job = models.OneToOneField(Job, models.PROTECT, related_name="run")
    preset = models.CharField(max_length=30)
    overrides = models.JSONField(default=dict)  # as typed
    recipe_settings = models.JSONField()  # in full, so that a later change to the preset leaves it
    folder_name = models.UUIDField(default=uuid.uuid4)
    device = models.CharField(max_length=100, blank=True)
    # Read these three through `exam_counts`, `epochs` and `test_summary`.
    exams = models.JSONField(default=dict)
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
    def settings_in_use(self) -> dict[str, object]:
        recipe = self.recipe
        return {name: getattr(recipe, name) for name in recipe.settings_in_use()}

    @property
    def folder(self) -> RunFolder:
        return RunFolder(settings.READROOM_HOME / "runs" / self.folder_name.hex)

    @property
    def is_finished(self) -> bool:
        return self.job.state == Job.State.DONE

    @property
    def epochs(self) -> list[Epoch]:
        return [Epoch.from_json(epoch) for epoch in self.history]

    @property
    def exam_counts(self) -> ExamCounts | None:
        """As the run began. None until a worker has listed its exams."""
        return ExamCounts(**self.exams) if self.exams else None

    @property
    def test_summary(self) -> Summary | None:
        """The same as `results.summary`, without reading a file. None until it has finished."""
        return Summary(**self.summary) if self.summary else None

    @property
    def keeps_several_checkpoints(self) -> bool:
        return len(set(self.recipe.keep_best)) > 1

    @functools.cached_property
    def results(self) -> RunResults:
        results = self.folder.read_results()
        if not results.summary_epochs:
            name_checkpoints(results, self.folder, self.epochs)
        return results

    @property
    def finding_keys(self) -> list[str]:
        return [finding["key"] for finding in self.label_set.findings]

    @property
    def finding_names(self) -> list[str]:
        return [finding["name"] for finding in self.label_set.findings]
