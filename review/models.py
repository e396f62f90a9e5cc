import secrets

from django.db import models

from accounts.models import Dataset, User
from corpus.models import Exam, Image, Split
from curation.models import Finding, TextSearch
from jobs.models import Job
from training.models import Run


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

    class Reference(models.TextChoices):
        UPLOADED = "uploaded", "uploaded"
        READERS = "readers", "made from this study's own readers, which flatters them"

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
    run = models.ForeignKey(Run, models.PROTECT, null=True, blank=True, related_name="studies")
    margin = models.FloatField(null=True, blank=True)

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
    # "readers" as soon as any of its reference answers came from them.
    reference = models.CharField(max_length=10, choices=Reference, blank=True)
    post_hoc_runs = models.ManyToManyField(Run, related_name="+")
    results = models.JSONField(default=list)  # a `QuestionResult` for each question

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.title

    @property
    def is_aided(self) -> bool:
        return self.design == self.Design.SEQUENTIAL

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
    study = models.ForeignKey(Study, models.CASCADE, related_name="assignments")
    user = models.ForeignKey(User, models.PROTECT, related_name="assignments")
    years_of_experience = models.PositiveSmallIntegerField(null=True)
    knew_pools = models.BooleanField(default=False)
    order = models.JSONField(default=list)  # case ids; a hidden repeat stands twice
    signed_off_at = models.DateTimeField(null=True)
    replaced_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.UniqueConstraint(fields=["study", "user"], name="one_assignment_each"),
        )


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
    aided = models.BooleanField(default=False)
    answer = models.CharField(max_length=15, choices=Answer)
    rating = models.PositiveSmallIntegerField(null=True)  # 1 (surely absent) to 6 (surely present)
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
