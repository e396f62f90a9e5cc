"""A reader study's life: draft, open, closed."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts.audit import audit
from accounts.models import AuditEvent, Dataset, User
from common.refusal import Refusal
from common.stale_forms import require_unchanged
from corpus.embargoes import require_visible
from corpus.models import Split
from curation.models import Finding
from jobs.dispatch import create_job, send
from jobs.models import Job
from review import designs, people
from review.balancing import arrange_readers
from review.blinding import require_not_withheld, require_results
from review.deviations import list_deviation
from review.endpoints import drop_outdated, name_primary
from review.model_answers import check_model, outside_answers
from review.models import Assignment, Deviation, Grade, Study
from review.panels import adjudicators_of, adopt_rulings
from review.progress import unfinished_people
from review.protocols import freeze_protocol
from training.models import Run
from validation.scores.lookup import model_of_run
from validation.scores.models import Model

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
    designs.complete_design(study, by, findings)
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
    stored = locked(study, Study.State.DRAFT) if study.pk else None
    if stored:
        drop_outdated(study, stored, findings)
    designs.complete_design(study, by, findings)
    require_not_withheld(by, study)
    designs.check_design(study, findings)
    if stored:
        require_not_withheld(by, stored)
        require_unchanged(seen, designs.design_version(stored), "This study's design")
        audit(by, study.dataset, "design changed", study=study.pk, was=designs.settings_of(stored))
        study.save(update_fields=designs.DESIGN_FIELDS)
        if study.model != stored.model and (study.outside_model or stored.outside_model):
            study.questions.update(chosen_threshold=None)  # They were on another model's scale.
    else:
        study.created_by = by
        study.save()
    designs.ask_about(study, by, findings)
    if study.model:
        check_model(study.model, list(study.questions.all()), [])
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
    role: str = Assignment.Role.READER,
    specialty: str = "",
    reason: str = "",
) -> Assignment:
    """Add someone to a draft. In an open study they take over from someone, whose grades stay."""
    study = locked(study, Study.State.OPEN if replaces else Study.State.DRAFT)
    if present := study.assignments.filter(user=user).first():
        part = {"reader": "a reader", "panel": "on the panel"}.get(present.role, "the adjudicator")
        raise Refusal(f"{user} is already {part} of this study.")
    assignment = Assignment(
        study=study,
        user=user,
        role=role,
        specialty=specialty,
        years_of_experience=years_of_experience,
        knew_pools=knew_pools,
    )
    if replaces:
        _take_over(assignment, replaces, by, reason)
    else:
        people.require_fit(assignment)
        if role == Assignment.Role.ADJUDICATOR and adjudicators_of(study).exists():
            raise Refusal("This study has an adjudicator already. Remove them first.")
        assignment.save()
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
    """From here on the protocol is frozen, with the cases, questions, model and thresholds."""
    study = locked(study, Study.State.DRAFT)
    if by and seen and seen != designs.opening_version(study, by):
        raise Refusal(
            "This study's design, cases or readers have changed since you opened its page, so it "
            "is still a draft. Check how it stands now, and open it again."
        )
    if not study.is_up_to_date:
        raise Refusal("The cases have not been drawn yet.")
    if causes := people.missing_people(study):
        raise Refusal(" ".join(causes))
    if not study.primary_endpoint:  # A draft from before protocols named one.
        name_primary(study, [question.finding for question in study.questions.all()])
    everyone = list(study.assignments.select_related("user"))
    arrange_readers(study, [person for person in everyone if person.is_reader])
    for person in everyone:
        people.require_fit(person)
        people.start_reading(person)
    study.state = Study.State.OPEN
    study.opened_at = timezone.now()
    freeze_protocol(study)
    study.save()
    audit(by, study.dataset, "study opened", study=study.pk, fingerprint=study.fingerprint)


@transaction.atomic
def close_study(study: Study, by: User | None) -> None:
    study = locked(study, Study.State.OPEN)
    study.state = Study.State.CLOSED
    study.closed_at = timezone.now()
    study.save()
    if unfinished := unfinished_people(study):
        names = ", ".join(str(person.user) for person in unfinished)
        description = f"The study was closed before everyone had signed off: {names}."
        list_deviation(study, by, Deviation.Kind.UNFINISHED, description)
    if study.has_panel:
        adopt_rulings(study)
    people.unblind_everyone(study)
    audit(by, study.dataset, "study closed", study=study.pk)
    analyse_again(study, by)


def compare_run(study: Study, by: User, run: Run) -> None:
    require_results(by, study)
    compare_model(study, by, model_of_run(run))


@transaction.atomic
def compare_model(study: Study, by: User, model: Model) -> None:
    """Set a model that the protocol did not name against a closed study's grades."""
    require_results(by, study)
    if model.run:  # Its thresholds come from there.
        require_visible(by, study.dataset, Split.VALIDATION)
    study = locked(study, Study.State.CLOSED)
    compared: Any = study.post_hoc_runs if model.run else study.post_hoc_models
    tested = model.run or model
    is_new = not compared.contains(tested)
    if not is_new and study.job and not study.job.can_retry:
        return
    questions = list(study.questions.all())
    exams = list(study.cases.values_list("exam", flat=True))
    check_model(tested, questions, exams)
    if model.is_outside:
        outside_answers(study, model, questions, exams)  # It refuses now what the job would.
    if is_new:
        compared.add(tested)
        description = f"{tested} was compared with the readers after the study had closed."
        list_deviation(study, by, Deviation.Kind.POST_HOC, description)
    audit(
        by, study.dataset, "run compared post hoc", study=study.pk, run=model.run_id, model=model.pk
    )
    analyse_again(study, by)


def erase_cases(
    study: Study, by: User | None, exams: Collection[int], source_ids: Collection[str]
) -> None:
    """For a removed patient. A draft is drawn again, and a closed study analysed again."""
    listed = [each for each in study.listed if each not in source_ids]
    Study.objects.filter(pk=study.pk).update(listed=listed)
    cases = study.cases.filter(exam__in=exams)
    count = cases.count()
    if not count:
        return
    Grade.objects.filter(case__in=cases).delete()
    cases.delete()
    if study.state == Study.State.DRAFT:
        draw_again(study, by)
    else:
        description = f"{count} of the cases and their grades were erased with their patient."
        list_deviation(study, by, Deviation.Kind.REMOVED, description)
        analyse_again(study, by)


def analyse_again(study: Study, by: User | None) -> None:
    study.job = send(create_job(ANALYSE, study.dataset, by, study_id=study.pk))
    study.save(update_fields=["job"])


def why_not_run_again(job: Job) -> str:
    if Study.objects.filter(job=job).exists():
        return ""
    return "Its study has changed or been deleted since, so this job is no longer needed."


def _take_over(newcomer: Assignment, leaver: Assignment, by: User | None, reason: str) -> None:
    """In the same role, group and order of treatments, so that the design stays balanced."""
    study = newcomer.study
    leaver = study.assignments.get(pk=leaver.pk)
    if leaver.replaced_at:
        raise Refusal(f"{leaver.user} has already been replaced.")
    if leaver.signed_off_at and not leaver.is_reader:
        raise Refusal(f"{leaver.user} has signed off, so their part in the reference is final.")
    newcomer.role, newcomer.group = leaver.role, leaver.group
    newcomer.aided_first = leaver.aided_first
    people.require_fit(newcomer)
    leaver.replaced_at = timezone.now()
    leaver.save(update_fields=["replaced_at"])
    people.start_reading(newcomer)
    description = f"{newcomer.user} replaced {leaver.user} ({leaver.get_role_display().lower()})."
    if newcomer.seen_before:
        description += f" They had met {newcomer.seen_before} of the cases before."
    list_deviation(study, by, Deviation.Kind.REPLACED, description, reason)
