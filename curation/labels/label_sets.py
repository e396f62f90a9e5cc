"""Building label sets, and telling when one is stale."""

import shutil
import uuid
from collections.abc import Collection
from typing import Any

import numpy as np
from django.db import transaction

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus.inventory import adults_with_pa, inventory_of, rely_on
from corpus.links import SPLITS, Links, load_links, places_in
from curation.labels.bit_rows import any_sentence, as_bits
from curation.labels.label_files import LabelFiles
from curation.labels.label_policy import INCLUDED, Labels, Outcome, apply_policy, saying_present
from curation.models import LabelSet, Rule, Source
from curation.ontology.findings import Ontology
from curation.suggestions.suggesting import read_what_is_stale
from curation.tagging.verdict_arrays import VerdictArrays, verdict_arrays
from curation.tagging.verdicts import find_verdicts
from jobs.claims import Claim
from jobs.dispatch import create_job
from jobs.models import Job
from jobs.registry import Publish
from ml.manifest import MASKED

BUILD = "build-labels"
OPTIONS = ("policy", "trust", "uncertain", "mask_unknowns", "cohort")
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
    write_label_set(label_set, links, verdicts, apply_policy(links.matrix, verdicts, label_set))

    def publish() -> dict[str, Any]:
        label_set.save()
        rely_on(dataset.imports.all(), f"label set {label_set.pk}")
        audit(claim.job.created_by, dataset, "label set built", label_set=label_set.pk)
        totals = totals_of(label_set)
        return {"label_set": label_set.pk} | {k: totals[k] for k in ("exams", "normal", "abnormal")}

    return publish


def write_label_set(
    label_set: LabelSet, links: Links, verdicts: VerdictArrays, labels: Labels
) -> None:
    """Narrow it to its cohort, count it, and save its files. The caller saves its row."""
    if label_set.cohort == LabelSet.Cohort.ADULT_PA:
        inside = adults_with_pa(label_set.dataset.exams.all()).values_list("pk", flat=True)
        outside = ~np.isin(links.exam_ids, np.fromiter(inside.iterator(50_000), np.int64))
        labels.outcomes[outside], labels.labels[outside] = Outcome.OUTSIDE_COHORT, MASKED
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


def includes_any(label_set: LabelSet, exam_ids: Collection[int]) -> bool:
    files = LabelFiles.load(label_set.folder)
    rows, _ = places_in(files.exam_ids, np.fromiter(exam_ids, np.int64))
    return bool(np.isin(files.outcomes[rows], INCLUDED).any())


def erase_from_label_set(label_set: LabelSet, exam_ids: Collection[int]) -> None:
    files = LabelFiles.load(label_set.folder)
    rows, _ = places_in(files.exam_ids, np.fromiter(exam_ids, np.int64))
    if len(rows):
        for name, blank in (("labels", MASKED), ("outcomes", Outcome.REMOVED), ("report_ids", 0)):
            setattr(files, name, np.array(getattr(files, name)))
            getattr(files, name)[rows] = blank
        files.save(label_set.folder)
        for number, split in enumerate(SPLITS):
            label_set.counts[split] |= _tally(files.outcomes, files.labels, files.splits == number)
        label_set.save(update_fields=["counts"])


def delete_label_set(label_set: LabelSet) -> None:
    folder = label_set.folder
    label_set.delete()
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))


def _count(
    links: Links, verdicts: VerdictArrays, made: Labels, options: LabelSet
) -> dict[str, Any]:
    """By split, so that a page can leave out one that is withheld."""
    uncredited, included = as_bits(made.labels == 1), np.isin(made.outcomes, INCLUDED)
    weakest = np.zeros(len(included), np.int8)
    stating = saying_present(verdicts, options)
    labels_on = np.zeros((len(RESTING_ON), len(SPLITS)), np.int64)
    for number, sources in enumerate(RESTING_ON.values()):
        own = verdicts.from_sources(*sources)
        if own.any():
            credited = uncredited & any_sentence(links.matrix, stating * own[:, None])
            uncredited ^= credited
            labels_on[number] = np.bincount(
                links.splits, np.bitwise_count(credited).sum(axis=1), len(SPLITS)
            )
            weakest[links.matrix @ own > 0] = number

    counts = {}
    for number, split in enumerate(SPLITS):
        rows = links.splits == number
        counts[split] = {
            **_tally(made.outcomes, made.labels, rows),
            "labels_on": labels_on[:, number].tolist(),
            "exams_on": np.bincount(weakest[rows & included], minlength=len(RESTING_ON)).tolist(),
        }
    return counts


def _tally(outcomes: np.ndarray, labels: np.ndarray, rows: np.ndarray) -> dict[str, list[int]]:
    included = labels.compress(rows & np.isin(outcomes, INCLUDED), axis=0)
    return {
        "outcomes": np.bincount(outcomes[rows], minlength=len(Outcome)).tolist(),
        "positives": (included == 1).sum(axis=0, dtype=np.int32).tolist(),
        "masked": (included == MASKED).sum(axis=0, dtype=np.int32).tolist(),
    }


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
        "reports": inventory_of(dataset).counts.get("last_report"),
    }


def why_stale(label_set: LabelSet) -> list[str]:
    if label_set.is_ready:
        return []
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
