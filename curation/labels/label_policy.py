"""From sentences' verdicts to exams' labels: one sparse product, and TextRay's two policies."""

import enum
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curation.labels.bit_rows import Bits, any_sentence, as_bits, from_bits
from curation.language.decisions import Kind
from curation.models import LabelSet
from curation.tagging.verdict_arrays import SAYS_PRESENT, SAYS_UNCERTAIN, VerdictArrays
from ml.manifest import MASKED


class Outcome(enum.IntEnum):
    """Whether an exam is in a label set, and why not. The values are stored."""

    NORMAL = 0
    ABNORMAL = 1
    ABNORMAL_IN_PART = 2
    ONLY_UNCERTAIN = 3
    NO_REPORT = 4
    AMBIGUOUS = 5
    UNDECIDED = 6
    OUTSIDE_COHORT = 7
    NOT_LISTED = 8
    REMOVED = 9


INCLUDED = (Outcome.NORMAL, Outcome.ABNORMAL, Outcome.ABNORMAL_IN_PART, Outcome.ONLY_UNCERTAIN)
OUTCOME_NAMES = {
    Outcome.NORMAL: "Normal: fully decided, with no finding",
    Outcome.ABNORMAL: "Abnormal and fully decided",
    Outcome.ABNORMAL_IN_PART: "Abnormal, with some sentences undecided",
    Outcome.ONLY_UNCERTAIN: "Fully decided, with only uncertain findings",
    Outcome.NO_REPORT: "No report text",
    Outcome.AMBIGUOUS: "An ambiguous sentence",
    Outcome.UNDECIDED: "Undecided sentences",
    Outcome.OUTSIDE_COHORT: "Not known to be an adult with a PA image",
    Outcome.NOT_LISTED: "No label in the table",
    Outcome.REMOVED: "The patient was removed",
}
READY_NAMES = OUTCOME_NAMES | {
    Outcome.NORMAL: "Normal: every finding absent",
    Outcome.ABNORMAL: "Abnormal",
    Outcome.ONLY_UNCERTAIN: "No finding present, and some unknown",
}


def outcome_names(label_set: LabelSet) -> dict[Outcome, str]:
    return READY_NAMES if label_set.is_ready else OUTCOME_NAMES


@dataclass
class Labels:
    outcomes: NDArray[np.int8]
    labels: NDArray[np.int8]  # exams x findings: 1, 0 or MASKED; all MASKED for an excluded exam


def saying_present(verdicts: VerdictArrays, options: LabelSet) -> Bits:
    hedges_count = options.uncertain == LabelSet.Uncertain.PRESENT
    return as_bits(verdicts.says >= (SAYS_UNCERTAIN if hedges_count else SAYS_PRESENT))


def apply_policy(links: sparse.csr_array, verdicts: VerdictArrays, options: LabelSet) -> Labels:
    def exams_with(says: Bits) -> NDArray[np.bool_]:
        return from_bits(any_sentence(links, says), verdicts.says.shape[1])

    labels = exams_with(saying_present(verdicts, options)).view(np.int8)
    if options.uncertain == LabelSet.Uncertain.MASKED:
        # Within an exam, present beats uncertain, which beats absent.
        labels[exams_with(as_bits(verdicts.says == SAYS_UNCERTAIN)) & (labels == 0)] = MASKED

    positive = (labels == 1).any(axis=1)
    covered = links @ verdicts.of_kind("") == 0
    # Where several hold, the one that is set last counts.
    outcomes = np.full(len(labels), Outcome.UNDECIDED, np.int8)
    if options.policy == LabelSet.Policy.ANY_HIT:
        outcomes[positive] = Outcome.ABNORMAL_IN_PART
    outcomes[covered] = Outcome.NORMAL
    outcomes[covered & (labels == MASKED).any(axis=1)] = Outcome.ONLY_UNCERTAIN
    outcomes[covered & positive] = Outcome.ABNORMAL
    outcomes[links @ verdicts.of_kind(Kind.AMBIGUOUS) > 0] = Outcome.AMBIGUOUS
    outcomes[np.diff(links.indptr) == 0] = Outcome.NO_REPORT
    if options.mask_unknowns:
        labels[(outcomes == Outcome.ABNORMAL_IN_PART)[:, None] & (labels == 0)] = MASKED
    labels[~np.isin(outcomes, INCLUDED)] = MASKED
    return Labels(outcomes, labels)
