"""The job that applies a cohort's criteria, one after another, and notes what each left out."""

from collections.abc import Iterator

import numpy as np
from django.utils import timezone

from corpus.exam_facts import all_exam_ids, facts_of
from corpus.inventory import inventory_of
from curation.cohorts.conditions import Answers, Condition, conditions_of
from curation.cohorts.members import store_members
from curation.cohorts.models import Cohort, Members
from curation.cohorts.packing import unpack_ids
from curation.cohorts.summaries import Step, count_patients
from curation.cohorts.thinning import thinnings_of
from jobs.claims import Claim
from jobs.registry import Publish
from jobs.results import JobResult

SELECT = "select-cohort"


def select_exams(claim: Claim) -> Publish:
    """Its result and steps hold no count, since a blinded reader may see its job."""
    dataset = claim.dataset
    cohort = Cohort.objects.filter(job=claim.job).first()
    if cohort is None:  # It has been changed or deleted since.
        return JobResult
    claim.progress("Listing exams")
    revision = inventory_of(dataset).revision
    exams = facts_of(all_exam_ids(dataset))
    flow = [Step(text="In the dataset", exams=len(exams), patients=count_patients(exams))]
    conditions = list(_conditions(cohort))
    for number, condition in enumerate(conditions, 1):
        claim.progress("Applying the criteria", number / (len(conditions) + 1))
        met, unknown = condition.ask(exams)
        exams = exams.only(met)
        step = Step(
            text=condition.text,
            exams=len(exams),
            patients=count_patients(exams),
            left_out=len(met) - len(exams),
            unknown=int(np.count_nonzero(~met & unknown)),
        )
        flow.append(step)

    def publish() -> JobResult:
        current = Cohort.objects.select_for_update(no_key=True).filter(job=claim.job).first()
        if current is None:
            return JobResult()
        # Meanwhile an import may have moved an exam to another patient, and so to another split.
        is_unchanged = inventory_of(dataset).revision == revision
        store_members(current, exams if is_unchanged else facts_of(exams.ids), flow)
        current.selected_at, current.revision = timezone.now(), revision
        current.save(update_fields=["selected_at", "revision"])
        return JobResult()

    return publish


def _conditions(cohort: Cohort) -> Iterator[Condition]:
    criteria = cohort.criteria
    if cohort.listed_ids is not None:
        stored = Members.objects.filter(cohort=cohort).values_list("listed", flat=True)
        listed = unpack_ids(stored.first() or "")
        is_except = criteria.listed == "except"
        text = f"{'Not on' if is_except else 'On'} a list of {cohort.listed_ids:,} ids"
        yield Condition(text, lambda exams: Answers(np.isin(exams.ids, listed, invert=is_except)))
    yield from conditions_of(cohort.dataset, criteria, cohort.label_set)
    yield from thinnings_of(criteria)
