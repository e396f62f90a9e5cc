from django.db import models

from accounts.models import Dataset, User
from curation.cohorts.criteria import Criteria
from curation.cohorts.summaries import Makeup, Step
from curation.models import LabelSet
from jobs.models import Job


class Cohort(models.Model):
    """A named selection of exams. Whatever uses it freezes it, and refers to it with PROTECT."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="cohorts")
    name = models.CharField(max_length=80)
    notes = models.TextField(max_length=5000, blank=True)
    stored_criteria = models.JSONField(default=dict)
    label_set = models.ForeignKey(LabelSet, models.PROTECT, null=True, related_name="cohorts")
    # If it has a list: how many different ids that held, and how many of them named no exam.
    listed_ids = models.PositiveIntegerField(null=True)
    unmatched_ids = models.PositiveIntegerField(default=0)
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")  # its latest selection

    selected_at = models.DateTimeField(null=True)  # empty until that job is done
    revision = models.UUIDField(null=True)  # of the dataset's exams then
    stored_flow = models.JSONField(default=list)
    stored_makeup = models.JSONField(default=dict)
    frozen_at = models.DateTimeField(null=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-pk",)
        constraints = (
            models.UniqueConstraint(fields=["dataset", "name"], name="one_cohort_per_name"),
        )

    def __str__(self) -> str:
        """Never a count, since a blinded reader may see it."""
        return self.name

    @property
    def criteria(self) -> Criteria:
        return Criteria.model_validate(self.stored_criteria)

    @property
    def flow(self) -> list[Step]:
        return [Step.model_validate(step) for step in self.stored_flow]

    @property
    def makeup(self) -> Makeup:
        return Makeup.model_validate(self.stored_makeup)

    @property
    def description(self) -> str:
        if steps := self.flow[1:]:
            return "; ".join(step.text for step in steps)
        return "Every exam" if self.is_selected else ""

    @property
    def is_selected(self) -> bool:
        return self.selected_at is not None

    @property
    def is_frozen(self) -> bool:
        return self.frozen_at is not None

    @property
    def is_enriched(self) -> bool:
        """Chosen by what reports say, so findings need not be as common in it as in the clinic."""
        criteria = self.criteria
        by_label = criteria.finding_keys or criteria.labels in ("normal", "abnormal")
        return bool(by_label or criteria.uses_words)


class Members(models.Model):
    """Apart from its cohort's row, which lists and forms read. See `curation.cohorts.packing`."""

    cohort = models.OneToOneField(Cohort, models.CASCADE, primary_key=True, related_name="+")
    exams = models.TextField(blank=True)
    listed = models.TextField(blank=True)  # the exams that its list named; the ids are not kept
