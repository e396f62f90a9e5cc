"""Label sets and label checks as references."""

from collections import Counter

import numpy as np

from accounts.models import Dataset
from common.refusal import Refusal
from curation.checks.models import LabelCheck
from curation.checks.references import read_reports
from curation.labels.label_files import LabelFiles
from curation.labels.naming import current_label_set
from curation.language.decisions import PRESENT
from curation.models import LabelSet
from validation.reports.references import Reference, ReferenceKind, reference_of

LABEL_SET, LABEL_CHECK = "label-set", "label-check"
FROM_REPORTS = "A finding that the radiologist missed or did not mention counts as absent."


def usual_reference(dataset: Dataset) -> LabelSet:
    if label_set := current_label_set(dataset):
        return label_set
    raise Refusal(
        f"{dataset.name} has no label set to validate against. Build one with `readroom labels`, "
        "or import a table of labels."
    )


def _from_label_set(label_set: LabelSet) -> Reference:
    files = LabelFiles.load(label_set.folder)
    if label_set.is_ready:
        notes = ["The labels came ready in a table, so Readroom cannot tell how they were made."]
    else:
        notes = [f"The labels were made from the text of reports. {FROM_REPORTS}"]
    if label_set.trust == LabelSet.Trust.SUGGESTIONS:
        notes.append("They include the machine's suggestions, which no person has confirmed.")
    keys = [finding["key"] for finding in label_set.findings]
    included = files.included
    return Reference(files.exam_ids[included], keys, files.labels[included], notes)


def _from_label_check(check: LabelCheck) -> Reference:
    read = sorted(read_reports(check), key=lambda each: each.sampled.report.exam_id)
    answers = {}
    for each in read:
        said = each.reference
        # An answer that is uncertain, disputed or missing is no answer.
        known = [key for key in check.findings if said.get(key, PRESENT) == PRESENT]
        answers[each.sampled.report.exam_id] = {key: key in said for key in known}
    notes = [f"People read {len(read):,} whole reports, and not the images. {FROM_REPORTS}"]
    if any(reading.user.is_simulated for each in read for reading in each.readings):
        notes.append("Its readers were simulated.")
    if not check.was_drawn:
        notes.append("A table chose the reports, so they need not stand for the dataset.")
    weights = None
    populations = dict(check.strata.values_list("pk", "population"))
    if len(populations) > 1:
        strata = [each.sampled.stratum_id for each in read]
        counts = Counter(strata)
        weights = np.array([populations[stratum] / counts[stratum] for stratum in strata])
    return reference_of(answers, check.findings, notes, weights=weights)


LABEL_SETS = ReferenceKind(
    "Label sets",
    choices=lambda dataset: dataset.label_sets.order_by("-is_marked_current", "-pk"),
    name_of=lambda label_set: str(label_set).replace("Label set", "label set", 1),
    load=_from_label_set,
)
LABEL_CHECKS = ReferenceKind(
    "Label checks",
    choices=lambda dataset: dataset.label_checks.exclude(closed_at=None),
    name_of=lambda check: f"the label check “{check}”",
    load=_from_label_check,
)
