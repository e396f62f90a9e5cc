"""For whatever takes a cohort: finding it, freezing it, and its exams."""

from collections.abc import Collection

import numpy as np
from django.db import transaction
from django.utils import timezone

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus.exam_facts import ExamFacts, facts_of
from corpus.inventory import inventory_of
from corpus.links import Ids
from curation.cohorts.models import Cohort, Members
from curation.cohorts.packing import pack_ids, unpack_ids
from curation.cohorts.summaries import Step, makeup_of

NAMES_SHOWN = 10
REMOVED = "Not removed from the dataset since"


def find_cohort(dataset: Dataset, name_or_id: str | int) -> Cohort:
    """By its id, or its name in any letter case. A name is never a number."""
    wanted = " ".join(str(name_or_id).split()).casefold()
    cohorts = list(dataset.cohorts.all())
    for cohort in cohorts:
        if wanted in (cohort.name.casefold(), str(cohort.pk)):
            return cohort
    names = ", ".join(cohort.name for cohort in cohorts[:NAMES_SHOWN])
    advice = f"It has: {names}." if names else "Make one under Cohorts, or with `readroom cohort`."
    raise Refusal(f"This dataset has no cohort {str(name_or_id)[:80]!r}. {advice}")


def exam_ids(cohort: Cohort) -> Ids:
    """Ascending."""
    require_selected(cohort)
    return _stored_ids(cohort)


def splits_of(cohort: Cohort) -> set[str]:
    require_selected(cohort)
    return set(cohort.makeup.splits)


def is_outdated(cohort: Cohort) -> bool:
    """Whether the dataset's exams have changed since it was selected."""
    return cohort.is_selected and cohort.revision != inventory_of(cohort.dataset).revision


def require_selected(cohort: Cohort) -> None:
    if not cohort.is_selected:
        advice = "Wait for that." if cohort.job.is_active else "Its page says why."
        raise Refusal(f"The exams of the cohort {cohort} have not been selected yet. {advice}")


def lock(cohort: Cohort) -> None:
    """Bring it up to date, and keep others from changing it until the transaction ends."""
    try:
        cohort.refresh_from_db(from_queryset=Cohort.objects.select_for_update(no_key=True))
    except Cohort.DoesNotExist:
        raise Refusal(f"The cohort {cohort} has been deleted.") from None


@transaction.atomic
def freeze(cohort: Cohort, by: User | None) -> None:
    """Call it in the transaction that uses the cohort, before reading its exams or splits."""
    lock(cohort)
    require_selected(cohort)
    if not cohort.is_frozen and is_outdated(cohort):
        # An undo may have taken exams, or an import moved one to another split.
        store_members(cohort, facts_of(_stored_ids(cohort)), cohort.flow)
    if not cohort.makeup.exams:
        raise Refusal(f"The cohort {cohort} has no exams. Its page shows what left them out.")
    if not cohort.is_frozen:
        cohort.frozen_at = timezone.now()
        cohort.save(update_fields=["frozen_at"])
        audit(by, cohort.dataset, "cohort frozen", cohort=cohort.pk)


def store_members(cohort: Cohort, facts: ExamFacts, flow: list[Step]) -> None:
    """Exams that the flow ends with, and `facts` lack, count as removed."""
    makeup = makeup_of(facts)
    flow = [step for step in flow if step.text != REMOVED]
    if gone := flow[-1].exams - makeup.exams:
        flow.append(Step(text=REMOVED, exams=makeup.exams, patients=makeup.patients, left_out=gone))
    cohort.stored_flow = [step.model_dump() for step in flow]
    cohort.stored_makeup = makeup.model_dump(mode="json")
    cohort.save(update_fields=["stored_flow", "stored_makeup"])
    Members.objects.filter(cohort=cohort).update(exams=pack_ids(facts.ids))


def cohorts_with(dataset: Dataset, exams: Collection[int]) -> list[Cohort]:
    return [
        cohort
        for cohort in dataset.cohorts.all()
        if np.isin(list(exams), _stored_ids(cohort)).any()
    ]


def erase_from_cohorts(dataset: Dataset, exams: Collection[int]) -> None:
    """For removing a patient. It may be done again. The slow part is outside any transaction."""
    for cohort in cohorts_with(dataset, exams):
        ids = _stored_ids(cohort)
        facts = facts_of(ids[~np.isin(ids, list(exams))])
        with transaction.atomic():
            current = Cohort.objects.filter(pk=cohort.pk, selected_at=cohort.selected_at)
            if locked := current.select_for_update(no_key=True).first():
                store_members(locked, facts, locked.flow)
    for members in Members.objects.filter(cohort__dataset=dataset).exclude(listed=""):
        listed = unpack_ids(members.listed)
        unchanged = Members.objects.filter(pk=members.pk, listed=members.listed)
        unchanged.update(listed=pack_ids(listed[~np.isin(listed, list(exams))]))


def _stored_ids(cohort: Cohort) -> Ids:
    stored = Members.objects.filter(cohort=cohort).values_list("exams", flat=True)
    return unpack_ids(stored.first() or "")
