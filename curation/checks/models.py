import secrets

from django.db import models

from accounts.models import Dataset, User
from corpus.models import Report
from curation.cohorts.models import Cohort
from curation.models import LabelSet
from jobs.models import Job

NOT_ANSWERED = "not answered"  # beside present and uncertain, for an empty cell of a table


def new_seed() -> int:
    return secrets.randbelow(10**9)


class LabelCheck(models.Model):
    """A sample of whole reports, with what people found in each."""

    class Readers(models.IntegerChoices):
        ONE = 1, "One person"
        TWO = 2, "Two people, and their disagreements are settled"

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="label_checks")
    name = models.CharField(max_length=120)
    cohort = models.ForeignKey(Cohort, models.PROTECT, null=True, related_name="label_checks")
    size = models.PositiveIntegerField(default=200)
    enriched = models.JSONField(default=list)  # keys of findings
    per_finding = models.PositiveIntegerField(default=20)
    readers = models.PositiveSmallIntegerField(choices=Readers, default=Readers.ONE)
    seed = models.PositiveIntegerField(default=new_seed)
    findings = models.JSONField(default=list)  # the keys that readers are asked about
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")  # its draw
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)
    errors_seen_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.name

    @property
    def was_drawn(self) -> bool:
        """Otherwise a table chose its reports, and they need not stand for the dataset."""
        return self.job_id is not None

    @property
    def is_ready(self) -> bool:
        return self.job is None or self.job.state == Job.State.DONE

    def is_independent_of(self, label_set: LabelSet) -> bool:
        """A set that was built after its errors were seen may have been mended to fit it."""
        return self.errors_seen_at is None or label_set.created_at < self.errors_seen_at


class Stratum(models.Model):
    """A part of the dataset from which reports were drawn at one rate."""

    label_check = models.ForeignKey(LabelCheck, models.CASCADE, related_name="strata")
    finding = models.CharField(max_length=100, blank=True)  # empty for all other reports
    population = models.PositiveIntegerField()
    exams = models.JSONField(default=list)  # the ids of its whole population, if it has a finding

    class Meta:
        ordering = ("pk",)


class SampledReport(models.Model):
    label_check = models.ForeignKey(LabelCheck, models.CASCADE, related_name="sample")
    stratum = models.ForeignKey(Stratum, models.CASCADE, related_name="sample")
    report = models.ForeignKey(Report, models.CASCADE, related_name="sampled")
    position = models.PositiveIntegerField()  # random, so that any first part is a fair sample
    held_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    held_until = models.DateTimeField(null=True)

    class Meta:
        ordering = ("position",)
        constraints = (
            models.UniqueConstraint(fields=["label_check", "position"], name="one_per_position"),
        )


class ReportReading(models.Model):
    """What one person found in one report. Append-only: their newest row counts."""

    sampled = models.ForeignKey(SampledReport, models.CASCADE, related_name="readings")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    findings = models.JSONField(default=dict)  # by key; a finding that it lacks is absent
    is_adjudication = models.BooleanField(default=False)
    is_uploaded = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("pk",)
