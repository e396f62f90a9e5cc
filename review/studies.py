"""A reader study's life: draft, open, closed."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.utils import timezone

from accounts.access import roles_of
from accounts.audit import audit
from accounts.models import AuditEvent, Dataset, Role, User
from common.refusal import Refusal
from common.stale_forms import require_unchanged
from corpus.embargoes import impose_embargo, lift_embargoes, require_visible
from corpus.models import Split
from curation.models import Finding
from jobs.dispatch import create_job, send
from jobs.models import Job
from review import designs
from review.blinding import require_not_withheld, require_results
from review.model_answers import check_run
from review.models import Assignment, Case, Grade, Study
from review.sampling import reading_order
from training.models import Run

DRAW = "draw-cases"
ANALYSE = "analyse-study"
DRAFT_DELETED = "draft deleted"
DELETED = "That draft has been deleted."


def locked(study: Study, state: str) -> Study:
    """The study as it is now, held until the transaction ends. Refuses any other state."""
    current = Study.objects.select_for_update(no_key=True).filter(pk=study.pk).first()
    if current is None:
        raise Refusal(DELETED)
    require_state(current, state)
    return current


def require_state(study: Study, state: str) -> None:
    if study.state == state:
        return
    if study.state == Study.State.DRAFT:
        raise Refusal("This study is still a draft, so nothing was changed.")
    if state == Study.State.CLOSED:
        raise Refusal("This study is still open, so nothing was changed.")
    raise Refusal(f"This study is {study.state} already, so nothing was changed.")


@transaction.atomic
def create_draft(
    study: Study, by: User, findings: Sequence[Finding], seed_was_chosen: bool
) -> Study:
    """The new draft, or the one that an earlier copy of the same request made."""
    require_not_withheld(by, study)
    # The user's row is locked, so that a request which was sent twice finds its first draft.
    User.objects.select_for_update(no_key=True).get(pk=by.pk)
    twin = designs.same_draft(study, by, findings, seed_was_chosen)
    if twin is None:
        save_draft(study, by, findings)
        return study
    if twin.job and twin.job.can_retry:
        draw_again(twin, by)
    return twin


@transaction.atomic
def save_draft(
    study: Study, by: User | None, findings: Sequence[Finding], seen: str | None = None
) -> None:
    """Store a new or changed design, and draw its cases."""
    require_not_withheld(by, study)
    designs.check_design(study, findings)
    if study.pk:
        stored = locked(study, Study.State.DRAFT)
        require_not_withheld(by, stored)
        require_unchanged(seen, designs.design_version(stored), "This study's design")
        audit(by, study.dataset, "design changed", study=study.pk, was=designs.settings_of(stored))
        study.save(update_fields=designs.DESIGN_FIELDS)
    else:
        study.created_by = by
        study.save()
    designs.ask_about(study, by, findings)
    if study.run:
        check_run(study.run, list(study.questions.all()), [])
    draw_again(study, by)


@transaction.atomic
def draw_again(study: Study, by: User | None) -> None:
    """Run the searches that are not up to date, one after another, and then the draw."""
    designs.cancel_jobs([locked(study, Study.State.DRAFT).job_id])
    if by:
        study.informed.add(by)
    previous = None
    for job in designs.searches_to_run(study, by):
        Job.objects.filter(pk=job.pk).update(after=previous)
        previous = send(job)
    study.job = send(create_job(DRAW, study.dataset, by, after=previous, study_id=study.pk))
    study.save(update_fields=["job"])
    audit(by, study.dataset, "study drafted", study=study.pk)


@transaction.atomic
def delete_draft(study: Study, by: User) -> None:
    study = locked(study, Study.State.DRAFT)
    designs.cancel_jobs([study.job_id])
    designs.delete_questions(study.questions.all())
    audit(by, study.dataset, DRAFT_DELETED, study=study.pk)
    study.delete()


def was_deleted(dataset: Dataset, study_id: int) -> bool:
    deletions = AuditEvent.objects.filter(dataset=dataset, action=DRAFT_DELETED)
    return study_id in deletions.values_list("details__study", flat=True)


@transaction.atomic
def assign(
    study: Study,
    by: User | None,
    user: User,
    years_of_experience: int | None = None,
    knew_pools: bool = False,
    replaces: Assignment | None = None,
) -> Assignment:
    """Add a reader to a draft, or in an open study take over from one, whose grades stay."""
    study = locked(study, Study.State.OPEN if replaces else Study.State.DRAFT)
    _require_reader_role(user, study)
    if study.assignments.filter(user=user).exists():
        raise Refusal(f"{user} is already a reader of this study.")
    assignment = study.assignments.create(
        user=user, years_of_experience=years_of_experience, knew_pools=knew_pools
    )
    _require_blind_or_declared(assignment)
    if replaces:
        leaver = study.assignments.filter(pk=replaces.pk, replaced_at=None)
        if not leaver.update(replaced_at=timezone.now()):
            raise Refusal(f"{replaces.user} has already been replaced.")
        _start_reading(assignment)
    audit(
        by, study.dataset, "reader assigned", study=study.pk, reader=user.pk, knew_pools=knew_pools
    )
    return assignment


@transaction.atomic
def unassign(assignment: Assignment, by: User) -> None:
    study = locked(assignment.study, Study.State.DRAFT)
    deleted, _ = study.assignments.filter(pk=assignment.pk).delete()
    if deleted:
        audit(by, study.dataset, "reader unassigned", study=study.pk, reader=assignment.user_id)


@transaction.atomic
def open_study(study: Study, by: User | None, seen: str | None = None) -> None:
    """From here on the cases, questions, model, thresholds and margin are frozen."""
    study = locked(study, Study.State.DRAFT)
    if by and seen and seen != designs.opening_version(study, by):
        raise Refusal(
            "This study's design, cases or readers have changed since you opened its page, so it "
            "is still a draft. Check how it stands now, and open it again."
        )
    if not study.is_up_to_date:
        raise Refusal("The cases have not been drawn yet.")
    if study.assignments.count() < 2:
        raise Refusal("Agreement needs at least two readers. TextRay had three.")
    for assignment in study.assignments.all():
        _require_reader_role(assignment.user, study)
        _require_blind_or_declared(assignment)
        _start_reading(assignment)
    study.state = Study.State.OPEN
    study.opened_at = timezone.now()
    study.save()
    audit(by, study.dataset, "study opened", study=study.pk)


@transaction.atomic
def close_study(study: Study, by: User | None) -> None:
    study = locked(study, Study.State.OPEN)
    study.state = Study.State.CLOSED
    study.closed_at = timezone.now()
    study.save()
    lift_embargoes(_holder(study))
    audit(by, study.dataset, "study closed", study=study.pk)
    analyse_again(study, by)


@transaction.atomic
def compare_run(study: Study, by: User, run: Run) -> None:
    require_results(by, study)
    require_visible(by, study.dataset, Split.VALIDATION)  # The run's thresholds come from there.
    study = locked(study, Study.State.CLOSED)
    if study.post_hoc_runs.contains(run) and study.job and not study.job.can_retry:
        return
    check_run(run, list(study.questions.all()), list(study.cases.values_list("exam", flat=True)))
    study.post_hoc_runs.add(run)
    audit(by, study.dataset, "run compared post hoc", study=study.pk, run=run.pk)
    analyse_again(study, by)


def erase_cases(
    study: Study, by: User | None, exams: Collection[int], source_ids: Collection[str]
) -> None:
    """For a removed patient. A draft is drawn again, and a closed study analysed again."""
    listed = [each for each in study.listed if each not in source_ids]
    Study.objects.filter(pk=study.pk).update(listed=listed)
    cases = study.cases.filter(exam__in=exams)
    if not cases.exists():
        return
    Grade.objects.filter(case__in=cases).delete()
    cases.delete()
    if study.state == Study.State.DRAFT:
        draw_again(study, by)
    else:
        analyse_again(study, by)


def analyse_again(study: Study, by: User | None) -> None:
    study.job = send(create_job(ANALYSE, study.dataset, by, study_id=study.pk))
    study.save(update_fields=["job"])


def why_not_run_again(job: Job) -> str:
    if Study.objects.filter(job=job).exists():
        return ""
    return "Its study has changed or been deleted since, so this job is no longer needed."


def _require_reader_role(user: User, study: Study) -> None:
    if Role.READER not in roles_of(user, study.dataset):
        raise Refusal(f"{user} does not have the reader role in this dataset.")


def _require_blind_or_declared(assignment: Assignment) -> None:
    if not assignment.knew_pools and assignment.study.informed.contains(assignment.user):
        raise Refusal(
            f"{assignment.user} has drawn or seen this study's pools. To use them all the same, "
            "add them as a reader who is not blind. The results will say so."
        )


def _start_reading(assignment: Assignment) -> None:
    study = assignment.study
    practice = study.cases.filter(pool=Case.Pool.PRACTICE).values_list("pk", flat=True)
    counted = study.counted_cases.values_list("pk", flat=True)
    seed = f"{study.seed}:{assignment.user.username}"
    assignment.order = reading_order(list(practice), list(counted), study.repeats, seed)
    assignment.save()
    impose_embargo(_holder(study), assignment.user, study.dataset, study.split)


def _holder(study: Study) -> str:
    return f"study:{study.pk}"
