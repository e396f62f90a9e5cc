"""What outside models say of one exam, for its page."""

import math
from typing import NamedTuple

from corpus.models import Exam
from validation.scores.findings import ModelFinding
from validation.scores.models import Model
from validation.scores.reading import stored_scores

NEWEST_MODELS = 5


class ExamScore(NamedTuple):
    finding: ModelFinding
    score: float

    @property
    def is_alert(self) -> bool:
        return self.finding.threshold is not None and self.score >= self.finding.threshold


def outside_scores(exam: Exam) -> list[tuple[Model, list[ExamScore]]]:
    """Of the newest models, those that list the exam. Not for a blinded reader."""
    found = []
    for model in exam.dataset.models.filter(run=None)[:NEWEST_MODELS]:
        stored = stored_scores(model)
        if exam.pk in stored.exam_ids:
            [row] = stored.at([exam.pk], [finding.key for finding in stored.findings]).tolist()
            scores = map(ExamScore, stored.findings, row)
            found.append((model, [each for each in scores if not math.isnan(each.score)]))
    return found
