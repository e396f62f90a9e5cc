"""Where a label set and a check disagree, and the sentence behind each error."""

from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.utils import timezone

from accounts.audit import audit
from accounts.models import User
from common.refusal import Refusal
from corpus.models import Report
from curation.checks.measuring import Comparison, Reference
from curation.checks.models import LabelCheck
from curation.labels.provenance import Decided, OpenLabelSet
from curation.language.decisions import Kind
from curation.models import LabelSet, Source
from curation.ontology.findings import Ontology


@dataclass
class LabelError:
    report: Report
    key: str
    name: str
    is_missed: bool  # otherwise it is a positive label that the readers did not find


@dataclass
class Suspect:
    """A sentence, with what held for it when the label set was built."""

    decided: Decided
    rule: int | None


@dataclass
class ExplainedError:
    error: LabelError
    outcome: str
    suspects: list[Suspect]
    others: list[Suspect]


@transaction.atomic
def reveal_errors(check: LabelCheck, by: User) -> None:
    """From now on the check is not independent of the label sets that are built."""
    if check.closed_at is None:
        raise Refusal("A label check shows errors once it is closed.")
    unseen = LabelCheck.objects.filter(pk=check.pk, errors_seen_at=None)
    if unseen.update(errors_seen_at=timezone.now()):
        audit(by, check.dataset, "label errors seen", label_check=check.pk)
    check.refresh_from_db()


def errors_of(check: LabelCheck, label_set: LabelSet) -> list[LabelError]:
    """By finding, then in the sample's order."""
    if check.errors_seen_at is None:
        raise Refusal("This check's errors have not been revealed, so it is still independent.")
    comparison = Comparison(check, label_set)
    reference = comparison.reference
    differs = (comparison.labelled != reference.present) & reference.scored
    return [_error(reference, row, column) for column, row in np.argwhere(differs.T)]


def _error(reference: Reference, row: int, column: int) -> LabelError:
    key = reference.keys[column]
    report = reference.read[row].sampled.report
    return LabelError(report, key, reference.names[key], bool(reference.present[row, column]))


def explain(errors: list[LabelError], label_set: LabelSet) -> list[ExplainedError]:
    opened = OpenLabelSet(label_set)
    sentences = opened.sentences({error.report.exam_id for error in errors})
    ontology = Ontology(label_set.dataset)
    explained = []
    for error in errors:
        own = sentences.get(error.report.exam_id, [])
        likely = _likely_causes(own, error, ontology.keys_behind(error.key))
        explained.append(
            ExplainedError(
                error,
                opened.outcome(error.report.exam_id),
                [_suspect(each) for each in likely],
                [_suspect(each) for each in own if each not in likely],
            )
        )
    return explained


def _likely_causes(sentences: list[Decided], error: LabelError, keys: list[str]) -> list[Decided]:
    giving = [each for each in sentences if any(map(each.gives, keys))]
    if not error.is_missed:
        return giving
    undecided = [each for each in sentences if _kind(each) in (None, Kind.AMBIGUOUS)]
    # The finding was named, and the exam left out or the hedge not counted.
    if giving or undecided:
        return [each for each in sentences if each in giving or each in undecided]
    return sentences


def _kind(decided: Decided) -> str | None:
    if decided.verdict and decided.verdict.decision:
        return decided.verdict.decision.kind
    return None


def _suspect(decided: Decided) -> Suspect:
    if decided.verdict and decided.verdict.source == Source.RULE:
        return Suspect(decided, decided.verdict.by)
    return Suspect(decided, None)
