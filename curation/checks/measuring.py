"""Setting labels beside a closed check's reference."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from common.refusal import Refusal
from corpus.links import places_in
from corpus.models import Report
from curation.checks.estimates import Accuracy, Numbers, Outcomes, accuracy_of
from curation.checks.models import LabelCheck, Stratum
from curation.checks.references import ReadReport, read_reports
from curation.cohorts.members import exam_ids
from curation.labels.label_files import LabelFiles
from curation.language.decisions import PRESENT
from curation.models import LabelSet
from curation.ontology.findings import Ontology

Cells = NDArray[np.bool_]  # reports x findings


@dataclass(frozen=True)
class FindingAccuracy:
    key: str
    name: str
    accuracy: Accuracy


@dataclass(frozen=True)
class Measurement:
    reports: int
    excluded: int  # of those, the ones without labels, whose findings count as missed
    excluded_share: float  # weighted
    changed: int  # left out, since the labels come from another version of the report
    not_scored: int  # answers that are uncertain, disputed or missing
    overall: Accuracy
    findings: list[FindingAccuracy]


class Reference:
    """What the check says of each report and finding. Merged findings count as one."""

    def __init__(self, check: LabelCheck, read: list[ReadReport], keys: Collection[str]) -> None:
        """`keys` are the findings that the labels have."""
        if check.closed_at is None:
            raise Refusal("A label check has figures once it is closed.")
        ontology = Ontology(check.dataset)
        self._successors = ontology.successors
        self.read = read
        self.names = ontology.names
        asked = {self.today(key) for key in check.findings}
        self.keys = [key for key in dict.fromkeys(map(self.today, keys)) if key in asked]
        self.column_of = {key: column for column, key in enumerate(self.keys)}
        self.present = np.zeros((len(read), len(self.keys)), bool)
        doubtful = np.zeros_like(self.present)
        for row, report in enumerate(read):
            for key, answer in report.reference.items():
                cells = self.present if answer == PRESENT else doubtful
                cells[row, self.columns_of([key])] = True
        self.scored = self.present | ~doubtful
        self.strata = list(check.strata.all())
        counts = Counter(report.sampled.stratum_id for report in read)
        self.weight_in = {
            stratum.pk: stratum.population / counts[stratum.pk]
            for stratum in self.strata
            if counts[stratum.pk]
        }
        self.weights = np.array([self.weight_in[each.sampled.stratum_id] for each in read])

    def today(self, key: str) -> str:
        return self._successors.get(key, key)

    def columns_of(self, keys: Iterable[str]) -> list[int]:
        return [self.column_of[key] for key in map(self.today, keys) if key in self.column_of]

    def in_own_columns(self, cells: Cells, keys: list[str]) -> Cells:
        own = np.zeros((len(cells), len(self.keys)), bool)
        for column, key in enumerate(keys):
            if self.today(key) in self.column_of:
                own[:, self.column_of[self.today(key)]] |= cells[:, column]
        return own

    def measure(
        self,
        labelled: Cells,
        excluded: NDArray[np.bool_],
        heaviest_positive: Numbers | None = None,
        changed: int = 0,
    ) -> Measurement:
        if heaviest_positive is None:
            heaviest_positive = np.full(len(self.keys), self.weights.max(initial=0))
        right = labelled & self.present
        missed = ~labelled & self.present
        wrong = labelled & ~self.present & self.scored
        findings = []
        for column, key in enumerate(self.keys):
            outcomes = Outcomes(*(own[:, column].astype(int) for own in (right, missed, wrong)))
            accuracy = accuracy_of(outcomes, self.weights, heaviest_positive[column])
            findings.append(FindingAccuracy(key, self.names[key], accuracy))
        pooled = Outcomes(right.sum(axis=1), missed.sum(axis=1), wrong.sum(axis=1))
        return Measurement(
            reports=len(self.read),
            excluded=int(excluded.sum()),
            excluded_share=float(self.weights[excluded].sum() / max(self.weights.sum(), 1)),
            changed=changed,
            not_scored=int((~self.scored).sum()),
            overall=accuracy_of(pooled, self.weights, heaviest_positive.max(initial=0)),
            findings=findings,
        )


class Comparison:
    """One label set beside one check."""

    def __init__(self, check: LabelCheck, label_set: LabelSet) -> None:
        self._files = files = LabelFiles.load(label_set.folder)
        self._cohort = check.cohort
        self._keys = [finding["key"] for finding in label_set.findings]
        read = read_reports(check)
        comparable = read if label_set.is_ready else _of_the_same_text(read, files)
        self._changed = len(read) - len(comparable)
        self.reference = Reference(check, comparable, self._keys)
        exams = np.array([each.sampled.report.exam_id for each in comparable], np.int64)
        rows, is_listed = places_in(files.exam_ids, exams)
        self.labelled = np.zeros_like(self.reference.present)
        self.labelled[is_listed] = self._positives(rows)
        self.excluded = np.ones(len(exams), bool)
        self.excluded[is_listed] = ~files.included[rows]

    def measure(self) -> Measurement:
        heaviest = self._heaviest_positive()
        return self.reference.measure(self.labelled, self.excluded, heaviest, self._changed)

    def _positives(self, rows: NDArray[np.int64] | slice) -> Cells:
        return self.reference.in_own_columns(self._files.labels[rows] == 1, self._keys)

    def _heaviest_positive(self) -> Numbers | None:
        """A stratum with few positive labels cannot hide more than those, whatever its weight."""
        strata = self.reference.strata
        if len(strata) == 1:
            return None
        positives = {each.pk: self._positives_in(each) for each in strata if each.finding}
        rows: NDArray[np.int64] | slice = slice(None)
        if self._cohort:
            rows, _ = places_in(self._files.exam_ids, exam_ids(self._cohort))
        elsewhere = self._positives(rows).sum(axis=0) - sum(positives.values())
        return heaviest_positives(self.reference.weight_in, positives, elsewhere)

    def _positives_in(self, stratum: Stratum) -> NDArray[np.int64]:
        rows, _ = places_in(self._files.exam_ids, np.array(stratum.exams, np.int64))
        return self._positives(rows).sum(axis=0)


def heaviest_positives(
    weights: Mapping[int, float], positives: Mapping[int, NDArray[np.int64]], elsewhere: Numbers
) -> Numbers:
    """By finding. `elsewhere` counts the positive labels of the stratum that has no finding."""
    heaviest = np.zeros(len(elsewhere))
    for stratum, weight in weights.items():
        heaviest = np.maximum(heaviest, np.minimum(weight, positives.get(stratum, elsewhere)))
    return heaviest


def _of_the_same_text(read: list[ReadReport], files: LabelFiles) -> list[ReadReport]:
    """A report that has been withdrawn or corrected is not the one that the readers read."""
    labelled_from = {}
    for each in read:
        row = files.row_of(each.sampled.report.exam_id)
        if row is not None and files.report_ids[row] != each.sampled.report_id:
            labelled_from[each.sampled.pk] = int(files.report_ids[row])
    texts = dict(Report.objects.filter(pk__in=labelled_from.values()).values_list("pk", "text"))
    return [
        each
        for each in read
        if each.sampled.pk not in labelled_from
        or texts.get(labelled_from[each.sampled.pk]) == each.sampled.report.text
    ]


def measure(check: LabelCheck, label_set: LabelSet) -> Measurement:
    return Comparison(check, label_set).measure()
