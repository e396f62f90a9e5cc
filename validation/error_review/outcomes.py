"""What a review has found so far, and a validation's figures with its corrections."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from common.refusal import Refusal
from validation.error_review.calls import CELL_NAMES, is_disagreement
from validation.error_review.marking import MarkedCall
from validation.error_review.models import Answer
from validation.reports.cells import Cell, figures_with
from validation.reports.models import Validation
from validation.reports.results import Figures

FLATTERS = (
    "Reviewing only disagreements flatters the model. Where the label and the model are wrong "
    "together, no one looks, so every correction is in the model's favour."
)
STILL_FLATTERS = (
    "Reviewing mostly disagreements flatters the model. Some exams on which the label and the "
    "model agree were reviewed too, but the surest come first, and they are seldom the wrong ones."
)
NOT_BLIND = (
    "Reviewers also saw the model's score, which can sway them. Report the original figures as "
    "the result. For a better reference, run a reader study."
)


@dataclass(frozen=True)
class Tally:
    """Of some calls. Each that has been reviewed counts under one outcome."""

    reviewed: int
    label_right: int  # where the two disagree, the model is then wrong
    label_wrong: int
    cannot_tell: int
    disputed: int


@dataclass(frozen=True)
class CellReview(Tally):
    cell: Cell
    exams: int

    @property
    def name(self) -> str:
        return CELL_NAMES[self.cell]

    @property
    def is_disagreement(self) -> bool:
        return is_disagreement(self.cell)


@dataclass(frozen=True)
class FindingReview:
    total: Tally
    cells: list[CellReview]
    original: Figures
    reviewed: Figures  # with the labels that were found wrong turned round, and no other change
    warning: str


def tally_of(calls: Collection[MarkedCall]) -> Tally:
    outcomes = Counter(call.outcome for call in calls)
    return Tally(
        reviewed=len(calls),
        label_right=outcomes[Answer.MODEL_WRONG] + outcomes[Answer.BOTH_RIGHT],
        label_wrong=outcomes[Answer.LABEL_WRONG],
        cannot_tell=outcomes[Answer.CANNOT_TELL],
        disputed=outcomes[None],
    )


def review_of(validation: Validation, key: str, calls: Collection[MarkedCall]) -> FindingReview:
    """`calls` are those that have been marked for this finding."""
    finding = validation.results.finding(key)
    # The stored figures still count removed patients, and would not be a fair baseline.
    original = figures_with(validation, key) if validation.removed_exams else finding
    if original is None or original.point is None:
        raise Refusal(f"{validation} has no table of right and wrong calls for that finding.")
    sizes = {
        Cell.FALSE_POSITIVE: original.point.false_positives,
        Cell.FALSE_NEGATIVE: original.point.false_negatives,
        Cell.TRUE_POSITIVE: original.point.true_positives,
        Cell.TRUE_NEGATIVE: original.point.true_negatives,
    }
    cells = [
        CellReview(
            **vars(tally_of([call for call in calls if call.cell == cell])), cell=cell, exams=size
        )
        for cell, size in sizes.items()
    ]
    wrong = [call.marks[0].exam_id for call in calls if call.outcome == Answer.LABEL_WRONG]
    saw_agreements = any(each.reviewed for each in cells if not each.is_disagreement)
    return FindingReview(
        total=tally_of(calls),
        cells=cells,
        original=original,
        reviewed=figures_with(validation, key, flipped=wrong) if wrong else original,
        warning=f"{STILL_FLATTERS if saw_agreements else FLATTERS} {NOT_BLIND}",
    )
