from django.db import models
from django.db.models import Q

from accounts.models import User
from corpus.models import Exam
from training.models import Run
from validation.reports.models import Validation

# What is under review: a validation's calls, or the training labels that a run doubts.
Reviewed = Validation | Run


class Answer(models.TextChoices):
    MODEL_WRONG = "model-wrong"
    LABEL_WRONG = "label-wrong"  # Where the two agree, the model is then wrong too.
    BOTH_RIGHT = "both-right"  # only where the two agree
    CANNOT_TELL = "cannot-tell"
    NONE = "none", "No mark"  # takes a mark back


class ErrorMark(models.Model):
    """One person's answer on one exam and finding. Append-only: their newest row counts."""

    validation = models.ForeignKey(
        Validation, models.PROTECT, null=True, related_name="error_marks"
    )
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="error_marks")
    exam = models.ForeignKey(Exam, models.CASCADE, related_name="+")
    finding = models.TextField()  # the key of the model's finding
    cell = models.CharField(max_length=20)  # see `validation.reports.cells.Cell`
    answer = models.CharField(max_length=12, choices=Answer.choices)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    key = models.UUIDField(unique=True)  # from the client, so that a second delivery is harmless
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.CheckConstraint(
                condition=Q(validation__isnull=True, run__isnull=False)
                | Q(validation__isnull=False, run__isnull=True),
                name="mark_of_a_validation_or_a_run",
            ),
        )
