"""A closed study's reference standard: uploaded, or adjudicated from the readers' answers.

Each upload or adjudication adds to what is there. What it replaces is kept.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.audit import audit
from accounts.models import User
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of
from review.blinding import require_results
from review.deviations import list_deviation
from review.grading import counted_grades
from review.models import Deviation, Grade, Opinion, ReplacedReference, Study
from review.stats.grade_files import complete_rows, read_answer
from review.studies import analyse_again, locked

Truths = Mapping[int, bool | None]  # by the id of an `Opinion`; None withdraws its reference
FROM_THE_PANEL = "This study's reference comes from its panel, and not from its readers."


class Change(NamedTuple):
    opinion: Opinion
    was: bool | None
    now: bool | None


class Changes(NamedTuple):
    added: list[Change]
    replaced: list[Change]


class ReadersAnswers(NamedTuple):
    opinion: Opinion
    grades: list[Grade]  # unaided, if the design has such
    unanimous: bool | None  # their answer, or None for a dispute


def upload_reference(study: Study, by: User, path: Path) -> Changes:
    return set_reference(study, by, truths_in_file(study, by, path), Study.Reference.UPLOADED)


def adjudicate(study: Study, by: User, settled: Mapping[int, bool]) -> Changes:
    truths = truths_from_readers(study, by, settled)
    return set_reference(study, by, truths, Study.Reference.READERS)


def truths_in_file(study: Study, by: User, path: Path) -> Truths:
    """An empty truth says nothing, and "cannot assess" withdraws the one that is there."""
    require_results(by, study)
    opinion_ids = {
        (opinion.case.exam.source_id, opinion.question.name.casefold()): opinion.pk
        for opinion in _counted_opinions(study)
    }
    truths: dict[int, bool | None] = {}
    for where, cells in complete_rows(path, ["case", "finding"], ["truth"]):
        pk = opinion_ids.get((cells["case"], cells["finding"].casefold()))
        if pk is None:
            raise Refusal(
                f"{where}: this study has no such case and finding. A case is an exam id."
            )
        answer = read_answer(where, cells["truth"])
        if math.isnan(answer) and cells["truth"].casefold() != Grade.Answer.CANNOT_ASSESS:
            continue
        truth = None if math.isnan(answer) else bool(answer)
        if truths.setdefault(pk, truth) != truth:
            raise Refusal(f"{where}: an earlier row gives this case another truth.")
    if not truths:
        raise Refusal(f"Every truth in {path.name} is empty.")
    return truths


def truths_from_readers(study: Study, by: User, settled: Mapping[int, bool]) -> Truths:
    """Unanimous answers stand, and `settled` decides disputes."""
    require_results(by, study)
    if study.has_panel:
        raise Refusal(FROM_THE_PANEL)
    truths = {}
    for opinion, _, unanimous in _readers_answers(study):
        if unanimous is not None:
            truths[opinion.pk] = unanimous
        elif opinion.pk in settled:
            truths[opinion.pk] = settled[opinion.pk]
    return truths


def disputes(study: Study, by: User) -> list[ReadersAnswers]:
    require_results(by, study)
    return [answers for answers in _readers_answers(study) if answers.unanimous is None]


def changes_by(study: Study, by: User, truths: Truths) -> Changes:
    """What `set_reference` would do."""
    require_results(by, study)
    changes = Changes(added=[], replaced=[])
    for opinion in _counted_opinions(study):
        change = Change(opinion, opinion.reference, truths.get(opinion.pk, opinion.reference))
        if change.was == change.now:
            continue
        if change.was is None:
            changes.added.append(change)
        else:
            changes.replaced.append(change)
    return changes


@transaction.atomic
def set_reference(
    study: Study, by: User, truths: Truths, source: str, seen: str | None = None
) -> Changes:
    study = locked(study, Study.State.CLOSED)
    changes = changes_by(study, by, truths)
    require_unchanged(seen, reference_version(study), "The reference standard")
    now = timezone.now()
    ReplacedReference.objects.bulk_create(
        ReplacedReference(
            opinion=change.opinion,
            truth=bool(change.was),
            source=change.opinion.reference_source,
            replaced_by=by,
            replaced_at=now,
        )
        for change in changes.replaced
    )
    opinions = []
    for opinion in _counted_opinions(study):
        if opinion.pk not in truths:
            continue
        truth = truths[opinion.pk]
        # An upload that confirms the readers takes over as the source, but not the other way.
        if truth != opinion.reference or source == Study.Reference.UPLOADED:
            opinion.reference = truth
            opinion.reference_source = "" if truth is None else source
            opinions.append(opinion)
    Opinion.objects.bulk_update(opinions, ["reference", "reference_source"], batch_size=500)

    sources = reference_sources(study)
    least_independent = (Study.Reference.READERS, Study.Reference.UPLOADED, Study.Reference.PANEL)
    study.reference = next((each for each in least_independent if each in sources), "")
    study.save()
    audit(
        by,
        study.dataset,
        "reference set",
        study=study.pk,
        source=source,
        truths=list(truths.items()),
        replaced=len(changes.replaced),
    )
    # A first reference is no departure from a protocol that names no panel.
    if changes.replaced or (changes.added and study.has_panel):
        origin = "an upload" if source == Study.Reference.UPLOADED else "the readers' own answers"
        description = (
            f"Reference answers were set from {origin} after the study had closed: "
            f"{len(changes.added)} added and {len(changes.replaced)} replaced."
        )
        list_deviation(study, by, Deviation.Kind.REFERENCE, description)
    analyse_again(study, by)
    return changes


def reference_version(study: Study) -> str:
    return version_of(list(_counted_opinions(study).values_list("pk", "reference")))


def reference_sources(study: Study) -> dict[str, int]:
    """How many reference answers came from each source."""
    known = _counted_opinions(study).exclude(reference=None)
    return dict(Counter(known.values_list("reference_source", flat=True)))


def replaced_references(study: Study, by: User) -> QuerySet[ReplacedReference]:
    require_results(by, study)
    replaced = ReplacedReference.objects.filter(opinion__case__study=study)
    related = replaced.select_related("opinion__case__exam", "opinion__question", "replaced_by")
    return related.defer("opinion__heat")


def _counted_opinions(study: Study) -> QuerySet[Opinion]:
    opinions = Opinion.objects.filter(case__in=study.counted_cases)
    return opinions.select_related("case__exam", "question").defer("heat")


def _readers_answers(study: Study) -> list[ReadersAnswers]:
    grades = defaultdict(list)
    for grade in counted_grades(study):
        if not (grade.aided and study.compares_treatments):
            grades[grade.case_id, grade.question_id].append(grade)
    rows = []
    for opinion in _counted_opinions(study):
        own = grades[opinion.case_id, opinion.question_id]
        answers = {grade.answer for grade in own}
        unanimous = None
        if len(own) > 1 and answers in ({Grade.Answer.PRESENT}, {Grade.Answer.ABSENT}):
            unanimous = Grade.Answer.PRESENT in answers
        rows.append(ReadersAnswers(opinion, own, unanimous))
    return rows
