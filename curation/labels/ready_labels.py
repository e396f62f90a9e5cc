"""A label set from labels that came in a table, with no report behind them."""

import hashlib
import uuid
from typing import Any

import numpy as np
from scipy import sparse

from accounts.audit import audit
from accounts.models import Dataset, User
from corpus.formats import records
from corpus.formats.tables import squash
from corpus.links import Links, load_links
from corpus.models import Import
from curation.labels.label_policy import Labels, Outcome
from curation.labels.label_sets import write_label_set
from curation.models import Finding, LabelSet
from curation.ontology.findings import save_finding
from curation.ontology.importing import FROM_A_TABLE
from curation.tagging.verdict_arrays import verdict_arrays
from jobs.claims import Claim
from jobs.registry import Publish
from jobs.results import JobResult
from ml.manifest import MASKED

# Where several rows label one exam, the later of these wins.
STRENGTH = {records.BLANK: 0, records.ABSENT: 1, records.UNCERTAIN: 2, records.PRESENT: 3}


class ReadyLabelsMade(JobResult):
    label_set: int


def prepare_ready_labels(claim: Claim, source: Import) -> Publish:
    if not source.ready_labels.exists():
        return JobResult
    claim.progress("Making a label set")
    dataset = source.dataset
    whole = load_links(dataset)
    columns: dict[str, Any] = {}  # by name as written, each exam's strength
    listed = np.zeros(len(whole.exam_ids), bool)
    for exam, pairs in source.ready_labels.order_by("pk").values_list("exam", "pairs").iterator():
        row = np.searchsorted(whole.exam_ids, exam)
        listed[row] = True
        for name, label in pairs:
            if name not in columns:
                columns[name] = np.zeros(len(listed), np.int8)
            columns[name][row] = max(columns[name][row], STRENGTH[label])
    strengths: dict[Finding, Any] = {}
    with claim.writing():
        for name, column in columns.items():
            finding = _finding_named(dataset, name, claim.job.created_by)
            strengths[finding] = np.maximum(strengths.get(finding, 0), column)

    label_set = LabelSet(
        dataset=dataset,
        job=claim.job,
        trust=LabelSet.READY,
        folder_name=uuid.uuid4().hex,
        findings=[{"key": finding.key, "name": finding.name} for finding in strengths],
        **source.label_options,
    )
    as_label = np.array([MASKED, 0, label_set.uncertain_label, 1], np.int8)
    labels = as_label[np.stack(list(strengths.values()), axis=1)]
    # Where several hold, the one that is set last counts.
    outcomes = np.full(len(labels), Outcome.NORMAL, np.int8)
    outcomes[(labels == MASKED).any(axis=1)] = Outcome.ONLY_UNCERTAIN
    outcomes[(labels == 1).any(axis=1)] = Outcome.ABNORMAL
    outcomes[~listed | (labels == MASKED).all(axis=1)] = Outcome.NOT_LISTED
    content = repr((label_set.findings, label_set.cohort)).encode()
    content += whole.exam_ids[listed].tobytes() + labels[listed].tobytes()
    label_set.inputs = {"source": source.name, "digest": hashlib.sha256(content).hexdigest()}
    same = dataset.label_sets.filter(inputs__digest=label_set.inputs["digest"]).first()
    if same is None:
        none = np.empty(0, np.int64)
        matrix = sparse.csr_array((len(listed), 0), dtype=np.int32)
        links = Links(whole.exam_ids, np.zeros_like(whole.report_ids), whole.splits, none, matrix)
        verdicts = verdict_arrays({}, none, [finding.key for finding in strengths])
        write_label_set(label_set, links, verdicts, Labels(outcomes, labels))

    def publish() -> ReadyLabelsMade:
        if same is None:
            label_set.save()
            audit(claim.job.created_by, dataset, "label set built", label_set=label_set.pk)
        source.ready_labels.all().delete()
        return ReadyLabelsMade(label_set=(same or label_set).pk)

    return publish


def _finding_named(dataset: Dataset, name: str, by: User | None) -> Finding:
    """A name that the ontology lacks is added as retired: no one has tagged reports for it."""
    finding = next((f for f in dataset.findings.all() if squash(f.name) == squash(name[:80])), None)
    if finding is None:
        finding = Finding(dataset=dataset, name=name[:80], group=FROM_A_TABLE, is_retired=True)
        save_finding(finding, by)
    return finding
