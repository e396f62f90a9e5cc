"""Building label sets, and telling when one is stale."""

import uuid
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from django.db.models import Max
from scipy import sparse

from accounts.audit import audit
from accounts.models import Dataset, User
from common.batches import batches
from common.refusal import Refusal
from corpus.links import SPLITS, Links, load_links
from corpus.models import Exam, Report
from curation.label_files import LabelFiles
from curation.label_policy import INCLUDED, Labels, Outcome, apply_policy
from curation.matrices import SAYS_PRESENT, SAYS_UNCERTAIN, VerdictArrays, verdict_arrays
from curation.models import LabelSet, Rule, Source
from curation.ontology import Ontology
from curation.suggesting import read_what_is_stale
from curation.verdicts import find_verdicts
from jobs.claims import Claim
from jobs.dispatch import create_job
from jobs.models import Job
from jobs.registry import Publish
from ml.manifest import MASKED

BUILD = "build-labels"
OPTIONS = ("policy", "trust", "uncertain", "mask_unknowns")
RESTING_ON = {
    "people": (Source.ADJUDICATION, Source.TAGS),
    "rules": (Source.RULE,),
    "suggestions": (Source.SUGGESTION,),
}


def label_job(dataset: Dataset, by: User | None, after: Job | None = None, **options: Any) -> Job:
    return create_job(BUILD, dataset, by, after=after, **options)


def build_label_set(claim: Claim, **options: Any) -> Publish:
    dataset = claim.dataset
    ontology = Ontology(dataset)
    label_set = LabelSet(dataset=dataset, job=claim.job, folder_name=uuid.uuid4().hex, **options)
    label_set.findings = [{"key": finding.key, "name": finding.name} for finding in ontology.live]
    label_set.inputs = _inputs(label_set, ontology)
    claim.progress("Linking exams and sentences")
    links = load_links(dataset)
    if not len(links.sentence_ids):
        raise Refusal("This dataset has no report text to make labels from. Import reports first.")
    read_what_is_stale(claim, ontology, links.sentence_ids)

    claim.progress("Applying verdicts")
    trusting = label_set.trust == LabelSet.Trust.SUGGESTIONS
    verdicts = verdict_arrays(
        find_verdicts(dataset, ontology, trust_suggestions=trusting),
        links.sentence_ids,
        [finding.key for finding in ontology.live],
    )
    labels = apply_policy(links.matrix, verdicts, label_set)
    label_set.counts = _count(links, verdicts, labels, label_set)
    files = LabelFiles(
        links.exam_ids,
        links.report_ids,
        links.splits,
        **vars(labels),
        sentence_ids=links.sentence_ids,
        **vars(verdicts),
    )
    files.save(label_set.folder)

    def publish() -> dict[str, Any]:
        label_set.save()
        audit(claim.job.created_by, dataset, "label set built", label_set=label_set.pk)
        totals = totals_of(label_set)
        return {"label_set": label_set.pk} | {k: totals[k] for k in ("exams", "normal", "abnormal")}

    return publish


def _count(
    links: Links, verdicts: VerdictArrays, made: Labels, options: LabelSet
) -> dict[str, Any]:
    """By split, so that a page can leave out one that is withheld."""
    positive, included = made.labels == 1, np.isin(made.outcomes, INCLUDED)
    least = SAYS_UNCERTAIN if options.uncertain == LabelSet.Uncertain.PRESENT else SAYS_PRESENT
    credited = np.zeros_like(positive)
    weakest = np.zeros(len(included), np.int8)
    labels_on = []
    for number, sources in enumerate(RESTING_ON.values()):
        own = verdicts.from_sources(*sources)
        credited[
            (links.matrix @ sparse.csr_array((verdicts.says >= least) & own[:, None])).nonzero()
        ] = True
        labels_on.append((credited & positive).sum(axis=1))
        weakest[links.matrix @ own > 0] = number
    labels_by_source = np.diff(labels_on, axis=0, prepend=0)

    counts = {}
    for number, split in enumerate(SPLITS):
        rows = links.splits == number
        counts[split] = {
            "outcomes": np.bincount(made.outcomes[rows], minlength=len(Outcome)).tolist(),
            "positives": positive[rows].sum(axis=0).tolist(),
            "masked": (made.labels[rows & included] == MASKED).sum(axis=0).tolist(),
            "labels_on": labels_by_source[:, rows].sum(axis=1).tolist(),
            "exams_on": np.bincount(weakest[rows & included], minlength=len(RESTING_ON)).tolist(),
        }
    return counts


def totals_of(label_set: LabelSet, withheld: Collection[str] = ()) -> dict[str, Any]:
    splits = [counts for split, counts in label_set.counts.items() if split not in withheld]
    totals: dict[str, Any] = {
        name: np.sum([counts[name] for counts in splits], axis=0).tolist() for name in splits[0]
    }
    outcomes = totals["outcomes"]
    return totals | {
        "exams": sum(outcomes[outcome] for outcome in INCLUDED),
        "normal": outcomes[Outcome.NORMAL],
        "abnormal": outcomes[Outcome.ABNORMAL] + outcomes[Outcome.ABNORMAL_IN_PART],
    }


def _inputs(label_set: LabelSet, ontology: Ontology) -> dict[str, Any]:
    dataset = label_set.dataset
    approved = list(dataset.rules.filter(state=Rule.State.APPROVED).values_list("pk", flat=True))
    uses_lexicon = approved or label_set.trust == LabelSet.Trust.SUGGESTIONS
    return {
        "tags": dataset.tags.count(),
        "rules": approved,
        "ontology": [ontology.successors, [finding.name for finding in ontology.live]],
        "lexicon": ontology.lexicon_version if uses_lexicon else "",
        "reports": Report.objects.filter(added_by__dataset=dataset).aggregate(last=Max("pk"))[
            "last"
        ],
    }


def why_stale(label_set: LabelSet) -> list[str]:
    then, now = label_set.inputs, _inputs(label_set, Ontology(label_set.dataset))
    new_tags = now["tags"] - then["tags"]
    reasons = {
        "tags": f"{new_tags:,} new tag{'s' * (new_tags != 1)}",
        "rules": "rules approved or revoked",
        "ontology": "a changed ontology",
        "lexicon": "a changed lexicon" if then["lexicon"] and now["lexicon"] else "",
        "reports": "new or amended reports",
    }
    return [reason for name, reason in reasons.items() if reason and then[name] != now[name]]


def label_rows(label_set: LabelSet, withheld: Collection[str] = ()) -> Iterator[list[object]]:
    """The CSV: a header, then each included exam."""
    files = LabelFiles.load(label_set.folder)
    yield ["exam_id", "patient_id", "split", *(finding["name"] for finding in label_set.findings)]
    cells = np.array([0, 1, ""], object)  # MASKED is -1, the last
    for rows in batches(np.flatnonzero(files.included & files.outside(withheld)).tolist(), 5000):
        ids = files.exam_ids[rows].tolist()
        exams = Exam.objects.filter(dataset=label_set.dataset, pk__range=(ids[0], ids[-1]))
        known = {
            pk: rest
            for pk, *rest in exams.values_list(
                "pk", "source_id", "patient__pseudonym", "patient__split"
            )
        }
        for pk, labels in zip(ids, cells[files.labels[rows]].tolist(), strict=True):
            yield [*known[pk], *labels]
