"""The job that sets a model's scores beside a reference."""

import numpy as np

from common.refusal import Refusal
from corpus.exam_facts import ExamFacts, facts_of
from corpus.links import SPLITS, Ids
from corpus.models import Split
from curation.cohorts import members
from curation.ontology.findings import Ontology
from jobs.claims import Claim
from jobs.models import Job
from jobs.registry import Publish
from jobs.results import JobResult
from validation.reports.exam_files import save_exams
from validation.reports.groupings import groupings_of, months_of
from validation.reports.judging import Judge, Scored
from validation.reports.models import Validation
from validation.reports.references import KINDS, Labels, Reference, find_reference
from validation.reports.results import FindingResult, Flow, Overlap, Results
from validation.scores.findings import ModelFinding
from validation.scores.models import Model
from validation.scores.reading import (
    ModelScores,
    findings_of,
    own_exams,
    patients_trained_on,
    scores_on,
)

EVALUATE = "evaluate"
DELETED = "This validation has been deleted."


class Evaluated(JobResult):
    validation: int


def why_not_run_again(job: Job) -> str:
    return "" if Validation.objects.filter(job=job).exists() else DELETED


def evaluate(claim: Claim) -> Publish:
    validation = Validation.objects.filter(job=claim.job).first()
    if validation is None:
        raise Refusal(DELETED)
    dataset, model, cohort = claim.dataset, validation.model, validation.cohort
    claim.progress("Reading the reference")
    source = find_reference(dataset, validation.reference_kind, validation.reference_id)
    reference = KINDS[validation.reference_kind].load(source)
    keys_behind = _keys_behind(validation, reference)
    truths = {key: reference.truth(keys) for key, keys in keys_behind.items()}
    answered = reference.exam_ids[np.any([truth >= 0 for truth in truths.values()], axis=0)]

    claim.progress("Listing the exams")
    selected = members.exam_ids(cohort) if cohort else own_exams(model)
    facts = facts_of(np.intersect1d(selected, answered, assume_unique=True))
    if not len(facts):
        raise Refusal(_nothing_in_common(validation))
    rows = reference.rows_of(facts.ids)
    labels = {key: truths.pop(key)[rows] for key in keys_behind}
    weights = None if reference.weights is None else reference.weights[rows]
    own = scores_on(model, facts.ids, claim.progress)
    is_scored = _is_scored(own, labels, facts.ids)
    if not is_scored.any():
        raise Refusal(f"{model} has no score for any of these exams. Choose another cohort.")
    other_model = validation.other_model
    other = scores_on(other_model, facts.ids, claim.progress) if other_model else None

    claim.progress("Forming subgroups")
    groupings = groupings_of(dataset, facts, validation.attributes)
    judge = Judge(facts, weights, groupings, months_of(facts))
    findings: list[FindingResult] = []
    for finding in (each for each in own.findings if each.key in keys_behind):
        claim.progress("Judging each finding", len(findings) / len(keys_behind))
        key = finding.key
        scored = Scored(finding, own.column(key, facts.ids))
        rival = _same_finding(other, finding, facts.ids) if other else None
        findings.append(judge.result_of(scored, rival, labels[key], keys_behind[key]))

    claim.progress("Saving")
    counted = facts.only(is_scored)
    results = Results(
        flow=Flow(
            selected=len(selected),
            answered=len(facts),
            scored=len(counted),
            patients=len(np.unique(counted.patients)),
            not_listed=0 if cohort else len(answered) - len(facts),
        ),
        findings=findings,
        unanswered=[each.name for each in own.findings if each.key not in keys_behind],
        overlap=_overlap(model, counted),
        other_overlap=_overlap(other_model, counted) if other_model else None,
        reference_notes=reference.notes,
        is_weighted=weights is not None,
        is_enriched=reference.is_enriched or bool(cohort and cohort.is_enriched),
        undated=int(np.isnat(counted.dates).sum()),
    )
    kept = {} if model.is_outside else {key: own.column(key, facts.ids) for key in labels}
    with claim.writing():  # So that a validation which has been deleted leaves no file.
        save_exams(validation, facts, weights, labels, kept)

    def publish() -> Evaluated:
        validation.stored_results = results.model_dump(mode="json")
        validation.save(update_fields=["stored_results"])
        return Evaluated(validation=validation.pk)

    return publish


def _keys_behind(validation: Validation, reference: Reference) -> dict[str, list[str]]:
    """For each of the model's findings that the reference answers, the reference's findings."""
    ontology = Ontology(validation.dataset)
    findings = findings_of(validation.model)
    own = {key for finding in findings for key in finding.keys}

    def answering(finding: ModelFinding) -> list[str]:
        if not set(reference.keys).issuperset(finding.keys):
            return []
        # A finding that has been merged into one of these counts too, unless it has its own score.
        merged = {old for key in finding.keys for old in ontology.keys_behind(key)} - own
        return [*finding.keys, *(key for key in reference.keys if key in merged)]

    behind = {finding.key: keys for finding in findings if (keys := answering(finding))}
    if not behind:
        raise Refusal(
            f"{validation.model} and {validation.reference_name} have no finding in common. "
            f"The model has: {', '.join(finding.name for finding in findings)}."
        )
    return behind


def _nothing_in_common(validation: Validation) -> str:
    if validation.cohort:
        exams = f"of the cohort {validation.cohort}"
    elif validation.model.is_outside:
        exams = f"that {validation.model} lists"
    else:
        exams = f"in the test split of {validation.model}"
    return (
        f"No exam {exams} has an answer in {validation.reference_name}. "
        "Choose another cohort or reference."
    )


def _same_finding(scores: ModelScores, wanted: ModelFinding, exam_ids: Ids) -> Scored | None:
    for finding in scores.findings:
        if set(finding.keys) == set(wanted.keys):
            return Scored(finding, scores.column(finding.key, exam_ids))
    return None


def _is_scored(scores: ModelScores, labels: dict[str, Labels], exam_ids: Ids) -> np.ndarray:
    is_scored = np.zeros(len(exam_ids), bool)
    for key, truth in labels.items():
        is_scored |= (truth >= 0) & ~np.isnan(scores.column(key, exam_ids))
    return is_scored


def _overlap(model: Model, facts: ExamFacts) -> Overlap | None:
    trained_on = patients_trained_on(model, facts.ids)
    if trained_on is None:
        return None
    tuning = facts.patients[facts.splits == SPLITS.index(Split.VALIDATION)]
    return Overlap(trained_on=trained_on, tuned_on=len(np.unique(tuning)))
