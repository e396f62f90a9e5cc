"""A closed study's reference standard: uploaded, or adjudicated from the readers' answers."""

import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from django.db import transaction

from accounts.audit import audit
from accounts.models import User
from common.refusal import Refusal
from review.grading import counted_grades
from review.models import Case, Grade, Opinion, Study
from review.stats.grade_files import complete_rows, read_answer
from review.studies import analyse_again, locked


def counted_opinions(study: Study) -> list[Opinion]:
    opinions = Opinion.objects.filter(case__study=study).exclude(case__pool=Case.Pool.PRACTICE)
    return list(opinions.select_related("case__exam", "question").defer("heat"))


def upload_reference(study: Study, by: User, path: Path) -> None:
    opinions = {
        (o.case.exam.source_id, o.question.name.casefold()): o for o in counted_opinions(study)
    }
    truths: dict[int, bool] = {}
    for where, cells in complete_rows(path, ["case", "finding"], ["truth"]):
        opinion = opinions.get((cells["case"], cells["finding"].casefold()))
        if opinion is None:
            raise Refusal(
                f"{where}: this study has no such case and finding. A case is an exam id."
            )
        truth = read_answer(where, cells["truth"])
        if not math.isnan(truth) and truths.setdefault(opinion.pk, bool(truth)) != truth:
            raise Refusal(f"{where}: an earlier row gives this case another truth.")
    _store(study, by, truths, Study.Reference.UPLOADED)


def readers_answers(study: Study) -> list[tuple[Opinion, list[Grade], bool | None]]:
    """Each case and question with its unaided grades, and their answer if it is unanimous."""
    grades = defaultdict(list)
    for grade in counted_grades(study):
        if not grade.aided:
            grades[grade.case_id, grade.question_id].append(grade)
    rows = []
    for opinion in counted_opinions(study):
        own = grades[opinion.case_id, opinion.question_id]
        answers = {grade.answer for grade in own}
        unanimous = len(own) > 1 and len(answers) == 1 and Grade.Answer.CANNOT_ASSESS not in answers
        rows.append((opinion, own, Grade.Answer.PRESENT in answers if unanimous else None))
    return rows


def adjudicate(study: Study, by: User, settled: Mapping[int, bool]) -> None:
    """Unanimous answers stand, and `settled` decides others, by the id of their opinion."""
    truths = {
        opinion.pk: settled[opinion.pk] if unanimous is None else unanimous
        for opinion, _, unanimous in readers_answers(study)
        if unanimous is not None or opinion.pk in settled
    }
    _store(study, by, truths, Study.Reference.READERS)


@transaction.atomic
def _store(study: Study, by: User, truths: dict[int, bool], source: str) -> None:
    study = locked(study, Study.State.CLOSED)
    opinions = counted_opinions(study)
    for opinion in opinions:
        opinion.reference = truths.get(opinion.pk)
    Opinion.objects.bulk_update(opinions, ["reference"], batch_size=500)
    study.reference = source
    study.save()
    audit(
        by,
        study.dataset,
        "reference set",
        study=study.pk,
        source=source,
        truths=list(truths.items()),
    )
    analyse_again(study, by)
