import secrets

from django.db import models
from django.template.defaultfilters import pluralize

from accounts.models import Dataset, User
from corpus.models import Exam, Image, Split
from curation.cohorts.models import Cohort
from curation.models import Finding, TextSearch
from jobs.models import Job
from training.models import Run
from validation.scores import findings
from validation.scores.models import Model


def new_seed() -> int:
    return secrets.randbelow(10**9)


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    class Design(models.TextChoices):
        UNAIDED = "unaided", "Unaided: the images alone"
        SEQUENTIAL = (
            "sequential",
            "Sequential: an unaided answer, then the model's, then a second answer",
        )
        CONCURRENT = "concurrent", "Concurrent: the model's answer is shown with the images"
        CROSSOVER = (
            "crossover",
            "Cross-over: one sitting with the model and one without, with a washout between",
        )

    class Scale(models.TextChoices):
        CONFIDENCE = "confidence", "Present or absent, with a confidence from 1 to 6"
        SCORE = "score", "A score from 0 to 100, where 50 or more means present"

    class Marks(models.TextChoices):
        NONE = "none", "No marks"
        POINT = "point", "Readers may put a point on a finding"
        BOX = "box", "Readers may draw a box around a finding"

    class Allocation(models.TextChoices):
        PROPORTIONAL = "proportional", "In proportion to their sizes"
        EQUAL = "equal", "The same number from each"

    class PanelRule(models.TextChoices):
        NONE = "none", "No panel: upload a reference after closing, if you have one"
        MAJORITY = "majority", "The panel's majority decides"
        ADJUDICATION = "adjudication", "An adjudicator decides wherever the panel disagrees"

    class Endpoint(models.TextChoices):
        AGREEMENT = "agreement", "Agreement rate"
        AUC = "auc", "AUC"
        SENSITIVITY = "sensitivity", "Sensitivity"
        SPECIFICITY = "specificity", "Specificity"
        TIME = "time", "Reading time"

    class Comparison(models.TextChoices):
        AID = "aid", "Readers with the model against readers without it"
        MODEL = "model", "The model on its own against the readers"

    class Reference(models.TextChoices):
        UPLOADED = "uploaded", "uploaded"
        READERS = "readers", "made from this study's own readers, which flatters them"
        PANEL = "panel", "made by a panel that is separate from the readers"

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="studies")
    title = models.CharField(max_length=120)
    instructions = models.TextField(blank=True, max_length=5000)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    design = models.CharField(max_length=12, choices=Design, default=Design.UNAIDED)
    split = models.CharField(
        max_length=10,
        choices=[
            (Split.TEST, "Test"),
            (Split.VALIDATION, "Validation: to set thresholds for later studies"),
        ],
        default=Split.TEST,
    )
    # At most one of these two. A run scores the cases' images, and an outside model has a table.
    run = models.ForeignKey(Run, models.PROTECT, null=True, blank=True, related_name="studies")
    outside_model = models.ForeignKey(
        Model, models.PROTECT, null=True, blank=True, related_name="studies"
    )
    washout_days = models.PositiveSmallIntegerField(default=28)  # in the cross-over design
    groups = models.PositiveSmallIntegerField(default=1)  # more than one makes it split-plot
    scale = models.CharField(max_length=10, choices=Scale, default=Scale.CONFIDENCE)
    marks = models.CharField(max_length=5, choices=Marks, default=Marks.NONE)
    panel_rule = models.CharField(max_length=12, choices=PanelRule, default=PanelRule.NONE)
    panel_sees_report = models.BooleanField(default=False)

    # These are empty in a study that was opened before protocols named them. So is the comparison
    # in one without a model.
    primary_endpoint = models.CharField(max_length=12, choices=Endpoint, blank=True)
    primary_finding = models.ForeignKey(
        Finding, models.PROTECT, null=True, blank=True, related_name="+"
    )
    primary_comparison = models.CharField(max_length=5, choices=Comparison, blank=True)
    # With a margin the test is for non-inferiority, and without one for superiority.
    margin = models.FloatField(null=True, blank=True)  # of the agreement rate
    endpoint_margin = models.FloatField(null=True, blank=True)  # of any other primary endpoint
    sizing = models.TextField(blank=True, max_length=2000)  # how the study's size was chosen

    # With a cohort, `split` means nothing: read `splits`.
    cohort = models.ForeignKey(
        Cohort, models.PROTECT, null=True, blank=True, related_name="studies"
    )
    cohort_splits = models.JSONField(default=list)
    stratify_by = models.CharField(max_length=200, blank=True)  # see `review.strata`
    allocation = models.CharField(
        max_length=12, choices=Allocation, default=Allocation.PROPORTIONAL
    )

    positives = models.PositiveIntegerField(default=30)  # for each finding
    randoms = models.PositiveIntegerField(default=30)
    listed = models.JSONField(default=list)  # exam ids that were uploaded in place of both pools
    practice = models.PositiveSmallIntegerField(default=0)
    repeats = models.PositiveSmallIntegerField(default=0)
    one_per_patient = models.BooleanField(default=True)
    seed = models.PositiveIntegerField(default=new_seed)
    flow = models.JSONField(default=dict)  # a `CaseFlow`
    searched_revision = models.UUIDField(null=True)  # the dataset's, when its searches were sent

    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    informed = models.ManyToManyField(User, related_name="+")  # who has drawn or seen the pools
    # Its last draw or analysis.
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    opened_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)
    protocol = models.JSONField(default=dict)  # a `Protocol`, as it stood on opening
    fingerprint = models.CharField(max_length=64, blank=True)  # the protocol's SHA-256
    # "readers" as soon as any of its reference answers came from them.
    reference = models.CharField(max_length=10, choices=Reference, blank=True)
    post_hoc_runs = models.ManyToManyField(Run, related_name="+")
    post_hoc_models = models.ManyToManyField(Model, related_name="post_hoc_studies")  # outside ones
    results = models.JSONField(default=list)  # a `QuestionResult` for each question

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.title

    @property
    def is_aided(self) -> bool:
        """Whether its readers are ever shown the model's output."""
        return self.design != self.Design.UNAIDED

    @property
    def is_sequential(self) -> bool:
        return self.design == self.Design.SEQUENTIAL

    @property
    def is_crossover(self) -> bool:
        return self.design == self.Design.CROSSOVER

    @property
    def compares_treatments(self) -> bool:
        """Whether each reader answers each of their cases both unaided and aided."""
        return self.is_sequential or self.is_crossover

    @property
    def has_panel(self) -> bool:
        return self.panel_rule != self.PanelRule.NONE

    @property
    def model(self) -> Run | Model | None:
        return self.run or self.outside_model

    @property
    def splits(self) -> list[str]:
        """Those that its cases can come from."""
        return self.cohort_splits if self.cohort_id else [self.split]

    @property
    def primary_margin(self) -> float | None:
        """In the primary endpoint's unit, which for reading time is seconds."""
        is_agreement = self.primary_endpoint == self.Endpoint.AGREEMENT
        return self.margin if is_agreement else self.endpoint_margin

    @property
    def readers(self) -> models.QuerySet["Assignment"]:
        """Without the panel and its adjudicator, who have assignments too."""
        return self.assignments.filter(role=Assignment.Role.READER)

    @property
    def panel(self) -> models.QuerySet["Assignment"]:
        """With its adjudicator."""
        return self.assignments.exclude(role=Assignment.Role.READER)

    @property
    def is_up_to_date(self) -> bool:
        """Whether its cases or results follow from how it stands now."""
        return self.job is not None and self.job.state == Job.State.DONE

    @property
    def counted_cases(self) -> models.QuerySet["Case"]:
        return self.cases.exclude(pool=Case.Pool.PRACTICE)

    @property
    def has_simulated_readers(self) -> bool:
        return self.assignments.filter(user__is_simulated=True).exists()


class Question(models.Model):
    """One finding that readers are asked about. Its wording stays if the ontology changes."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="questions")
    finding = models.ForeignKey(Finding, models.PROTECT, related_name="+")
    name = models.CharField(max_length=80)
    definition = models.CharField(max_length=500, blank=True)
    search = models.ForeignKey(TextSearch, models.PROTECT, related_name="+")
    chosen_threshold = models.FloatField(null=True)  # typed by a person, in place of a tuned one
    threshold = models.FloatField(null=True)
    threshold_basis = models.CharField(max_length=200, blank=True)
    score_scale = models.CharField(
        max_length=12, default=findings.Scale.PROBABILITY.value
    )  # the model's

    class Meta:
        ordering = ("pk",)


class Case(models.Model):
    class Pool(models.TextChoices):
        POSITIVE = "positive"
        RANDOM = "random"
        LISTED = "listed"
        PRACTICE = "practice"

    study = models.ForeignKey(Study, models.CASCADE, related_name="cases")
    exam = models.ForeignKey(Exam, models.PROTECT, related_name="cases")
    pool = models.CharField(max_length=10, choices=Pool)
    stratum = models.CharField(max_length=200, blank=True)
    group = models.PositiveSmallIntegerField(default=1)  # read by the readers of the same group
    frontal = models.ForeignKey(Image, models.PROTECT, related_name="+")
    lateral = models.ForeignKey(Image, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ("pk",)


class Opinion(models.Model):
    """What all but the readers say of one case and question. Null is no opinion."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="opinions")
    question = models.ForeignKey(Question, models.CASCADE, related_name="opinions")
    report = models.BooleanField(null=True)
    score = models.FloatField(null=True)
    heat = models.JSONField(default=list)  # views x height x width, for the aided design
    reference = models.BooleanField(null=True)
    reference_source = models.CharField(max_length=10, choices=Study.Reference, blank=True)

    class Meta:
        ordering = ("case", "question")


class ReplacedReference(models.Model):
    """A reference answer that a later upload or adjudication replaced."""

    opinion = models.ForeignKey(Opinion, models.CASCADE, related_name="replaced_references")
    truth = models.BooleanField()
    source = models.CharField(max_length=10, choices=Study.Reference)
    replaced_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    replaced_at = models.DateTimeField()

    class Meta:
        ordering = ("pk",)


class Assignment(models.Model):
    """One person's part in a study."""

    class Role(models.TextChoices):
        READER = "reader", "Reader"
        PANEL = "panel", "Member of the reference panel"
        ADJUDICATOR = "adjudicator", "Adjudicator"

    class Specialty(models.TextChoices):
        THORACIC = "thoracic", "Thoracic radiologist"
        RADIOLOGIST = "radiologist", "Other radiologist"
        RESIDENT = "resident", "Radiologist in training"
        RADIOGRAPHER = "radiographer", "Radiographer"
        PHYSICIAN = "physician", "Other physician"
        OTHER = "other", "Other"

    study = models.ForeignKey(Study, models.CASCADE, related_name="assignments")
    user = models.ForeignKey(User, models.PROTECT, related_name="assignments")
    role = models.CharField(max_length=11, choices=Role, default=Role.READER)
    years_of_experience = models.PositiveSmallIntegerField(null=True)
    specialty = models.CharField(max_length=12, choices=Specialty, blank=True)
    # How many of their cases they had met before they began. Null if it was not recorded.
    seen_before = models.PositiveIntegerField(null=True)
    knew_pools = models.BooleanField(default=False)
    group = models.PositiveSmallIntegerField(default=1)
    aided_first = models.BooleanField(null=True)  # null unless they read in two sittings
    # Case ids. A hidden repeat stands twice, and a second sitting makes up the second half.
    order = models.JSONField(default=list)
    began_at = models.DateTimeField(null=True)  # when they were given their order
    first_sitting_ended_at = models.DateTimeField(null=True)  # their washout began then
    signed_off_at = models.DateTimeField(null=True)
    replaced_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.UniqueConstraint(fields=["study", "user"], name="one_assignment_each"),
        )

    @property
    def is_reader(self) -> bool:
        return self.role == self.Role.READER

    @property
    def experience(self) -> str:
        years = self.years_of_experience
        in_years = "" if years is None else f"{years} year{pluralize(years)}"
        parts = [self.get_specialty_display().lower(), in_years]
        return ", ".join(filter(None, parts)) or "not given"

    @property
    def has_two_sittings(self) -> bool:
        return self.aided_first is not None


class Grade(models.Model):
    """One answer. Append-only: the newest row for a position, question and step counts."""

    class Answer(models.TextChoices):
        PRESENT = "present"
        ABSENT = "absent"
        CANNOT_ASSESS = "cannot assess"

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="grades")
    position = models.PositiveIntegerField()  # in the assignment's order
    case = models.ForeignKey(Case, models.PROTECT, related_name="grades")
    question = models.ForeignKey(Question, models.PROTECT, related_name="grades")
    aided = models.BooleanField(default=False)  # the treatment
    sitting = models.PositiveSmallIntegerField(default=1)
    answer = models.CharField(max_length=15, choices=Answer)
    # By the study's scale: 1 (surely absent) to 6 (surely present), or 0 to 100.
    rating = models.PositiveSmallIntegerField(null=True)
    marks = models.JSONField(default=list)  # each a `Mark`
    comment = models.TextField(blank=True)
    seconds = models.FloatField(default=0)
    key = models.UUIDField(unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("pk",)


class Reveal(models.Model):
    """The reader has been shown the model's output here, so the unaided answers are locked."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="reveals")
    position = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["assignment", "position"], name="one_reveal"),
        )


class Deviation(models.Model):
    """Something that departed from the protocol after the study opened. Append-only."""

    class Kind(models.TextChoices):
        AMENDED = "amended", "Protocol amended"
        REPLACED = "replaced", "Person replaced"
        UNFINISHED = "unfinished", "Closed unfinished"
        REMOVED = "removed", "Cases removed"
        REFERENCE = "reference", "Reference changed"
        POST_HOC = "post hoc", "Model added post hoc"
        NOTED = "noted", "Noted by the organiser"

    study = models.ForeignKey(Study, models.CASCADE, related_name="deviations")
    kind = models.CharField(max_length=10, choices=Kind)
    description = models.TextField()
    reason = models.TextField(blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("pk",)
