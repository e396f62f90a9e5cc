from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Dataset, User
from corpus.models import Sentence, Split
from curation.language.decisions import Decision, Kind
from jobs.models import Job
from ml.manifest import MASKED

KIND_CHOICES = [(kind.value, kind.value) for kind in Kind]
WANTED = Q(wants_tag=True)
REPORTS_IN = {split: f"reports_in_{split}" for split in Split.values}  # fields of `SentenceState`


class Finding(models.Model):
    """Never deleted: tags name findings by key, and keep their meaning through every change."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="findings")
    key = models.CharField(max_length=100)
    name = models.CharField(max_length=80)
    group = models.CharField(max_length=80, blank=True)
    definition = models.CharField(max_length=500, blank=True)
    abbreviations = models.CharField(max_length=200, blank=True)
    terms = models.TextField(blank=True)
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    is_retired = models.BooleanField(default=False)

    class Meta:
        ordering = ("pk",)
        constraints = (models.UniqueConstraint(fields=["dataset", "key"], name="one_row_per_key"),)

    def __str__(self) -> str:
        return self.name

    @property
    def is_live(self) -> bool:
        return not self.is_retired and self.merged_into_id is None


class FindingVersion(models.Model):
    """A finding as it was before an edit, a merge or an import, so that it can be brought back."""

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="versions")
    name = models.CharField(max_length=80)
    group = models.CharField(max_length=80, blank=True)
    definition = models.CharField(max_length=500, blank=True)
    abbreviations = models.CharField(max_length=200, blank=True)
    terms = models.TextField(blank=True)
    merged_into = models.ForeignKey(Finding, models.PROTECT, null=True, related_name="+")
    is_retired = models.BooleanField(default=False)
    replaced_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    replaced_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("-pk",)


class Rule(models.Model):
    class State(models.TextChoices):
        PROPOSED = "proposed"
        APPROVED = "approved"
        REVOKED = "revoked"

    LEARNED = "tags:"  # begins the `origin` of a phrase that taggers decided alike

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="rules")
    name = models.CharField(max_length=120)
    pattern = models.TextField()
    kind = models.CharField(max_length=10, choices=KIND_CHOICES)
    findings = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.PROPOSED)
    # What Readroom proposed it from, so that it does not do so twice. Empty if a person wrote it.
    origin = models.CharField(max_length=200, blank=True)
    replaces = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    matched_with = models.CharField(max_length=16, blank=True)  # the lexicon's version
    impact = models.JSONField(default=dict)  # a `curation.figures.Impact`
    impact_without = models.JSONField(default=dict)  # the same, by the splits left out
    samples = models.JSONField(default=dict)  # by split, ids of some sentences that it decides

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.UniqueConstraint(
                fields=["dataset", "origin"], condition=~Q(origin=""), name="one_rule_per_origin"
            ),
        )

    @property
    def decision(self) -> Decision:
        return Decision(self.kind, self.findings)


class RuleMatch(models.Model):
    """See `curation.language.rule_matching.Match`."""

    rule = models.ForeignKey(Rule, models.CASCADE, related_name="matches", db_index=False)
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="rule_matches")
    hedged = models.BooleanField()
    concerns = models.BigIntegerField()
    settles = models.BigIntegerField()
    marks = models.JSONField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["rule", "sentence"], name="one_match_row"),)


class Tag(models.Model):
    """One person's decision on a sentence. Append-only: their newest row counts."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="tags")
    sentence = models.ForeignKey(Sentence, models.PROTECT, related_name="tags")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=KIND_CHOICES, blank=True)  # empty: withdrawn
    findings = models.JSONField(default=dict)
    attributes = models.JSONField(default=dict)  # by finding: the side, size and change given
    is_adjudication = models.BooleanField(default=False)
    key = models.UUIDField()  # from the client; a family's tags share one
    undoes = models.UUIDField(null=True, db_index=True)
    accepted_suggestion = models.BooleanField(null=True)  # null if there was none
    checks_rule = models.ForeignKey(Rule, models.PROTECT, null=True, related_name="checks")
    seconds = models.FloatField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("pk",)
        constraints = (models.UniqueConstraint(fields=["key", "sentence"], name="one_tag_per_key"),)

    @property
    def decision(self) -> Decision:
        return Decision(self.kind, self.findings)


class Skip(models.Model):
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="skips")
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["user", "sentence"], name="one_skip_row"),)


class Source(models.TextChoices):
    """What a verdict rests on, strongest first."""

    ADJUDICATION = "adjudication"
    TAGS = "tags"
    RULE = "rule"
    SUGGESTION = "suggestion"
    DISPUTE = "dispute"  # taggers disagree, so nothing holds


class SentenceState(models.Model):
    """A sentence's suggestion and its place in the queue. All of it can be computed again.

    The verdict is copied here for pages to filter by. Label sets go back to tags and rules.
    """

    sentence = models.OneToOneField(
        Sentence, models.CASCADE, primary_key=True, related_name="state"
    )
    dataset = models.ForeignKey(
        Dataset, models.PROTECT, related_name="sentence_states", db_index=False
    )
    reports = models.PositiveIntegerField(default=0)
    reports_in_train = models.PositiveIntegerField(default=0)
    reports_in_validation = models.PositiveIntegerField(default=0)
    reports_in_test = models.PositiveIntegerField(default=0)
    rank = models.PositiveIntegerField(default=0)

    read_with = models.CharField(max_length=16)  # the lexicon's version
    suggested_kind = models.CharField(max_length=10, blank=True)
    suggested_findings = models.JSONField(default=dict)
    is_learned = models.BooleanField(default=False)  # the leading source is not the lexicon
    suggested_by = models.CharField(max_length=20, blank=True)  # the source whose suggestion leads
    other_suggestions = models.JSONField(default=list)  # of the sources that do not lead
    sources_disagree = models.BooleanField(default=False)
    evidence = models.JSONField(default=list)
    attributes = models.JSONField(default=dict)  # by finding: the side, size and change read
    unexplained = models.JSONField(default=list)
    sureness = models.FloatField(default=0)
    family = models.CharField(max_length=16)

    source = models.CharField(max_length=12, choices=Source, blank=True)
    kind = models.CharField(max_length=10, blank=True)
    findings = models.JSONField(default=dict)
    wants_tag = models.BooleanField(default=True)

    leased_to = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    leased_until = models.DateTimeField(null=True)

    class Meta:
        db_table = "curation_standing"  # its name since 0.1.0
        indexes = (
            models.Index(fields=["dataset", "rank"], condition=WANTED, name="queue_by_rank"),
            models.Index(
                fields=["dataset", "-sources_disagree", "sureness"],
                condition=WANTED,
                name="queue_by_doubt",
            ),
            models.Index(fields=["dataset", "family", "rank"], condition=WANTED, name="families"),
            models.Index(fields=["dataset", "-reports", "sentence"], name="queue_by_frequency"),
            models.Index(fields=["dataset", "source"], condition=~Q(source=""), name="by_source"),
        )

    @property
    def suggestion(self) -> Decision | None:
        return (
            Decision(self.suggested_kind, self.suggested_findings) if self.suggested_kind else None
        )

    @property
    def decision(self) -> Decision | None:
        return Decision(self.kind, self.findings) if self.kind else None


class SentenceEmbedding(models.Model):
    """A sentence's vector, which can be computed again."""

    sentence = models.OneToOneField(
        Sentence, models.CASCADE, primary_key=True, related_name="embedding"
    )
    encoder = models.CharField(max_length=16)  # a digest of its name
    vector = models.BinaryField()


class LanguageModelAnswer(models.Model):
    """What the site's language model said of a sentence, kept so that it is asked once."""

    sentence = models.ForeignKey(
        Sentence, models.CASCADE, related_name="model_answers", db_index=False
    )
    question = models.CharField(max_length=16)  # a digest of the model's name and the prompt
    suggestion = models.JSONField(default=dict)  # empty if it abstained, or the answer was refused
    fault = models.CharField(max_length=40, blank=True)  # why the answer was refused

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["sentence", "question"], name="one_model_answer"),
        )


def every_source() -> list[str]:
    return ["lexicon", "language-model", "classifier"]


class Tagging(models.Model):
    """A dataset's tagging settings, and what the last refresh measured."""

    dataset = models.OneToOneField(
        Dataset, models.CASCADE, primary_key=True, related_name="tagging"
    )
    overlap_percent = models.PositiveSmallIntegerField(default=0)
    source_order = models.JSONField(default=every_source)  # those switched on; the first leads
    suggestions_revision = models.PositiveIntegerField(default=0)  # rises when they change
    tags_seen = models.PositiveIntegerField(default=0)
    read_with = models.CharField(max_length=16, blank=True)  # the lexicon's version
    coverage = models.JSONField(default=dict)  # a `curation.figures.Coverage`
    coverage_without = models.JSONField(default=dict)  # the same, by the splits left out
    report_stamps = models.JSONField(default=dict)  # see `curation.figures.report_stamps`


class LabelSet(models.Model):
    """Its labels never change. They are files: see `curation.labels.label_files`."""

    class Policy(models.TextChoices):
        ANY_HIT = "any-hit", "Any-hit: also exams with one positive sentence and others undecided"
        FULLY_COVERED = "fully-covered", "Fully covered: only exams with every sentence decided"

    class Trust(models.TextChoices):
        PEOPLE = "people", "People: tags and approved rules"
        SUGGESTIONS = "suggestions", "Suggestions too, where people have not decided"

    class Uncertain(models.TextChoices):
        PRESENT = "present", "Count as present"
        ABSENT = "absent", "Count as absent"
        MASKED = "masked", "Mask: they give no loss"

    class Cohort(models.TextChoices):
        ALL = "all", "Every exam"
        ADULT_PA = "adult-pa", "Adults with a PA image, as in TextRay"

    READY = "ready labels"  # the `trust` of a set that came as a table

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="label_sets")
    name = models.CharField(max_length=80, blank=True)
    notes = models.TextField(max_length=5000, blank=True)
    is_marked_current = models.BooleanField(default=False)  # see `curation.labels.naming`
    policy = models.CharField(max_length=20, choices=Policy, default=Policy.ANY_HIT)
    trust = models.CharField(max_length=20, choices=Trust, default=Trust.PEOPLE)
    uncertain = models.CharField(max_length=10, choices=Uncertain, default=Uncertain.PRESENT)
    mask_unknowns = models.BooleanField(default=False)
    cohort = models.CharField(max_length=10, choices=Cohort, default=Cohort.ALL)
    findings = models.JSONField()  # key and name of each column
    inputs = models.JSONField()  # what it was made from, to tell when it is stale
    counts = models.JSONField()  # by split, a `curation.labels.label_counts.LabelCounts`
    folder_name = models.CharField(max_length=32)
    job = models.OneToOneField(Job, models.PROTECT, related_name="label_set")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-pk",)
        constraints = (
            models.UniqueConstraint(
                fields=["dataset"], condition=Q(is_marked_current=True), name="one_current_set"
            ),
        )

    def __str__(self) -> str:
        if self.is_ready:
            made = self.READY
        else:
            made = "tags and rules" if self.trust == self.Trust.PEOPLE else "with suggestions"
            if self.policy == self.Policy.FULLY_COVERED:
                made += ", fully decided reports"
        if self.cohort == self.Cohort.ADULT_PA:
            made += ", adults with PA"
        if self.name:
            return f"Label set {self.pk}: {self.name} ({made})"
        return f"Label set {self.pk} ({made})"

    @property
    def is_ready(self) -> bool:
        return self.trust == self.READY

    @property
    def uncertain_label(self) -> int:
        return {"present": 1, "absent": 0, "masked": MASKED}[self.uncertain]

    @property
    def folder(self) -> Path:
        return settings.READROOM_HOME / "label-sets" / self.folder_name


class TextSearch(models.Model):
    """Sentences that mention something without negating it. It never looks at tags."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="searches")
    finding = models.ForeignKey(Finding, models.PROTECT, related_name="+")
    pattern = models.TextField()
    split = models.CharField(max_length=10, blank=True)  # set only for a reader study's pool
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")


class Hit(models.Model):
    search = models.ForeignKey(TextSearch, models.CASCADE, related_name="hits")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="hits")
    marks = models.JSONField()
    reports = models.PositiveIntegerField()
    is_checked = models.BooleanField(default=False)
    is_struck = models.BooleanField(default=False)
    struck_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
