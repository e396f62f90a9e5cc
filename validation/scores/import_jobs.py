"""The jobs that read a table of scores: one to show what it holds, and one to store it."""

import functools
import shutil
from collections.abc import Sequence

import numpy as np

from accounts.audit import audit
from accounts.models import Dataset
from common.refusal import Refusal
from corpus.formats.records import Rejected
from corpus.formats.tables import squash
from corpus.inventory import counts_of
from corpus.removed import RemovedIds
from jobs.claims import Claim
from jobs.models import Job
from jobs.registry import Publish
from validation.scores import importing
from validation.scores.choices import Choices, Layout
from validation.scores.findings import ModelFinding, Scale
from validation.scores.joining import JoinedTable
from validation.scores.matching import ColumnFacts, FindingNames, model_findings
from validation.scores.models import Model, ScoreImport, ScoreRejection, new_folder_name
from validation.scores.rejections import Why
from validation.scores.results import ScorePreview, ScoresImported, Tally
from validation.scores.score_files import Floats, load_scores, save_scores
from validation.scores.tables import ScoreTable

PREVIEWED_REJECTIONS = 20
REPLACED = "This table has been discarded, or read again with other choices."


def why_not_again(job: Job) -> str:
    source = ScoreImport.objects.filter(pk=job.params["import_id"]).first()
    return "" if source and source.newest_job == job else REPLACED


def preview_scores(claim: Claim, import_id: int) -> Publish:
    source = _source(claim)
    layout = source.choices.layout
    preview = ScorePreview(layout=layout)
    try:
        # First, so that a person can choose the columns if that is what is wrong.
        preview.header = ScoreTable(source.file, Layout(encoding=layout.encoding)).header
        joined = JoinedTable(claim.dataset, source.file, layout, claim.progress)
        table = joined.table
        layout.id_column = table.header[joined.id_index]
        if table.is_long:
            layout.finding_column = table.header[table.columns["finding"]]
            layout.score_column = table.header[table.columns["score"]]
        _require_scores(joined)
        preview.columns = _describe_columns(joined, FindingNames(claim.dataset))
    except Refusal as refusal:
        preview.problem = str(refusal)
        return lambda: preview
    likely = [each.name for each in preview.columns if each.keys] or list(joined.columns)
    joined.reject_faults(likely)
    known = np.array([~np.isnan(joined.scores(name)) for name in likely])
    preview.tally = _tally(claim.dataset, joined, known)
    preview.rejected = _without_removed(
        claim.dataset, joined.rejections.first(PREVIEWED_REJECTIONS)
    )
    return lambda: preview


def import_scores(claim: Claim, import_id: int) -> Publish:
    source = _source(claim)
    dataset, choices = claim.dataset, source.choices
    joined = JoinedTable(dataset, source.file, choices.layout, claim.progress)
    _require_scores(joined)
    claim.progress("Storing the scores")
    names = FindingNames(dataset)
    columns = _describe_columns(joined, names)
    findings = model_findings(columns, choices, names)
    used = [name for finding in findings for name in finding.columns]
    _reject_left_out(joined, columns, used, choices)
    joined.reject_faults(used)
    values = np.empty((len(findings), len(joined.exam_ids)))
    for row, finding in enumerate(findings):
        values[row] = functools.reduce(np.fmax, map(joined.scores, finding.columns))
    tally = _tally(dataset, joined, ~np.isnan(values))
    rejected = _without_removed(dataset, joined.rejections.listed)

    model = Model(
        dataset=dataset,
        name=choices.name,
        version=choices.version,
        notes=choices.notes,
        is_simulated=choices.is_simulated,
        folder_name=new_folder_name(dataset),
        stored_findings=[finding.model_dump() for finding in findings],
    )
    same = _stored_already(model, joined, values)
    if same is None:
        _settle_version(model)
        save_scores(model.folder, joined.exam_ids, values)

    def publish() -> ScoresImported:
        # Two imports under one name take turns.
        Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)
        if same is None:
            model.version = choices.version
            try:
                _settle_version(model)
            except Refusal:
                shutil.rmtree(model.folder)
                raise
            model.save()
            audit(claim.job.created_by, dataset, "scores imported", model=model.pk)
        source.model = same or model
        importing.forget_file(source)
        source.save()
        ScoreRejection.objects.bulk_create(
            (ScoreRejection(source=source, **vars(each)) for each in rejected),
            batch_size=1000,
        )
        return ScoresImported(
            model_id=source.model.pk,
            is_new=same is None,
            tally=tally,
            columns=[column for column in columns if column.name in used],
            warnings=_warnings(findings, columns, choices, values),
        )

    return publish


def _source(claim: Claim) -> ScoreImport:
    if cause := why_not_again(claim.job):
        raise Refusal(cause)
    return ScoreImport.objects.get(pk=claim.job.params["import_id"])


def _require_scores(joined: JoinedTable) -> None:
    if not joined.columns:
        raise Refusal(f"{joined.table.name} has no column of scores beside its ids.")
    joined.require_matches()


def _describe_columns(joined: JoinedTable, names: FindingNames) -> list[ColumnFacts]:
    columns = [ColumnFacts.of(name, joined.scores(name)) for name in joined.columns]
    names.suggest(columns)
    return columns


def _reject_left_out(
    joined: JoinedTable, columns: Sequence[ColumnFacts], used: Sequence[str], choices: Choices
) -> None:
    settled = {squash(name) for name in (*used, *choices.findings)}
    for column in columns:
        if column.scored and squash(column.name) not in settled:
            cause = "it names no finding of this dataset, or another column has that finding"
            joined.rejections.add(Why.COLUMN, f"column {column.name[:80]}", cause)


def _tally(dataset: Dataset, joined: JoinedTable, known: np.ndarray) -> Tally:
    """`known` is findings x exams."""
    counts = joined.rejections.counts
    scored = int(known.any(axis=0).sum())
    return Tally(
        rows=joined.rows,
        key_kind=joined.kind,
        exams=scored,
        partly_scored=scored - int(known.all(axis=0).sum()),
        unscored=len(joined.exam_ids) - scored,
        missing=max(0, counts_of(dataset).exams - len(joined.exam_ids)),
        several_images=joined.exams_with_several_images,
        unmatched=counts[Why.UNMATCHED],
        repeated=counts[Why.REPEATED],
        contradicted=counts[Why.CONTRADICTED],
        broken=counts[Why.BROKEN],
        unreadable=counts[Why.UNREADABLE],
    )


def _without_removed(dataset: Dataset, rejected: list[Rejected]) -> list[Rejected]:
    return list(map(RemovedIds(dataset).without_ids, rejected))


def _stored_already(model: Model, joined: JoinedTable, values: Floats) -> Model | None:
    """Without a version, only the newest counts: it is the one that the name stands for."""
    earlier = importing.versions_of(model.dataset, model.name)
    if model.version:
        earlier = [each for each in earlier if each.version.casefold() == model.version.casefold()]
    if not earlier or _meaning(earlier[0]) != _meaning(model):
        return None
    exam_ids, stored = load_scores(earlier[0].folder)
    is_same = np.array_equal(exam_ids, joined.exam_ids) and all(
        np.array_equal(*pair, equal_nan=True) for pair in zip(stored, values, strict=True)
    )
    return earlier[0] if is_same else None


def _meaning(model: Model) -> list[object]:
    return [(each["keys"], each["scale"], each["threshold"]) for each in model.stored_findings]


def _settle_version(model: Model) -> None:
    """Other scores under a name that is taken are its next version."""
    taken = {each.version.casefold() for each in importing.versions_of(model.dataset, model.name)}
    if model.version and model.version.casefold() in taken:
        raise Refusal(
            f"There is a model {model.full_name} already, with other scores or thresholds. "
            "Give this one another version."
        )
    if taken and not model.version:
        number = len(taken) + 1
        while f"v{number}" in taken:
            number += 1
        model.version = f"v{number}"


def _warnings(
    findings: Sequence[ModelFinding],
    columns: Sequence[ColumnFacts],
    choices: Choices,
    values: Floats,
) -> list[str]:
    chosen = set(map(squash, choices.findings))
    guessed = {each.name for each in columns if each.is_guess and squash(each.name) not in chosen}
    warnings = []
    for finding, scores in zip(findings, values, strict=True):
        warnings += [
            f"The column {name} was taken for {finding.name}, by a synonym."
            for name in guessed.intersection(finding.columns)
        ]
        known = scores[~np.isnan(scores)]
        if not len(known):
            warnings.append(f"No exam has a score for {finding.name}.")
        elif known.min() == -1 and (known == 0).any() and np.isin(known, [-1, 0, 1]).all():
            warnings.append(f"For {finding.name}, -1 counts as the lowest score, not as uncertain.")
        elif (
            finding.scale == Scale.SCORE
            and finding.threshold is not None
            and not known.min() < finding.threshold <= known.max()
        ):
            warnings.append(
                f"The scores for {finding.name} run from {known.min():g} to {known.max():g}, so "
                f"a threshold of {finding.threshold:g} calls every exam alike."
            )
    return warnings
