"""Changing one question of a draft: its search, its hits and its threshold."""

import math
from collections.abc import Collection

from django.db import transaction

from accounts.audit import audit
from accounts.models import User
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of
from curation.labels.searches import check_hits, search_again
from review.blinding import disclose
from review.model_answers import outside_finding
from review.models import Question, Study
from review.studies import draw_again, locked
from validation.scores.findings import Scale

DROPPED = "This study no longer asks about that finding."


def question_version(question: Question) -> str:
    return version_of(question.search.pattern, question.chosen_threshold)


@transaction.atomic
def change_question(
    question: Question, by: User, pattern: str, threshold: float | None, seen: str | None = None
) -> None:
    study = disclose(by, question.study)
    current = locked(study, Study.State.DRAFT).questions.filter(pk=question.pk).first()
    if current is None:
        raise Refusal(DROPPED)
    require_unchanged(seen, question_version(current), "This search or its threshold")
    if threshold is not None and not math.isfinite(threshold):
        raise Refusal("A threshold must be a number.")
    if threshold is not None and not 0 <= threshold <= 1 and not _has_own_scale(current):
        raise Refusal("This model gives probabilities, so its threshold is from 0 to 1.")
    was = {"pattern": current.search.pattern, "threshold": current.chosen_threshold}
    audit(by, study.dataset, "question changed", study=study.pk, question=current.pk, was=was)
    # By lines, since each line is a term of its own.
    if _words_by_line(pattern) != _words_by_line(current.search.pattern):
        search_again(current.search, by, pattern)
    current.chosen_threshold = threshold
    current.save()
    draw_again(study, by)


@transaction.atomic
def strike_hits(
    question: Question,
    by: User,
    checked: Collection[int],
    struck: Collection[int],
    seen_struck: Collection[int] | None = None,
) -> None:
    draw_again(disclose(by, question.study), by)
    check_hits(question.search, by, checked, struck, seen_struck)


def _has_own_scale(question: Question) -> bool:
    model = question.study.outside_model
    return model is not None and outside_finding(model, question).scale == Scale.SCORE


def _words_by_line(pattern: str) -> list[list[str]]:
    return [line.split() for line in pattern.splitlines() if line.strip()]
