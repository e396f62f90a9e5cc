"""A reader study's life: draft, open, closed."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.utils import timezone

from accounts.access import roles_of
from accounts.audit import audit
from accounts.models import Role, User
from common.refusal import Refusal
from corpus.embargoes import impose_embargo, lift_embargoes
from curation.labels.searches import create_search
from curation.models import Finding
from jobs.dispatch import create_job, send
from jobs.models import Job
from review.model_answers import check_run
from review.models import Assignment, Case, Grade, Question, Study
from review.sampling import MAX_CASES, reading_order
from training.models import Run

DRAW, ANALYSE = "draw-cases", "analyse-study"


def locked(study: Study, state: str) -> Study:
    """The study as it is now, held until the transaction ends. Refuses any other state."""
    current = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    if current.state != state:
        now = "still a draft" if current.state == Study.State.DRAFT else current.state
        raise Refusal(f"This study is {now}, so that cannot be done.")
    return current


@transaction.atomic
def save_draft(study: Study, by: User | None, findings: Sequence[Finding]) -> None:
    """Store a new or changed design, and draw its cases."""
    if study.pk:
        locked(study, Study.State.DRAFT)
    if study.is_aided and study.run is None:
        raise Refusal("The sequential design shows a model's output, so it needs a model.")
    if study.is_aided and study.repeats:
        raise Refusal(
            "A repeat would come after the reader has seen the model's answer. Set repeats to 0."
        )
    if (len(study.listed) or study.positives * len(findings) + study.randoms) > MAX_CASES:
        raise Refusal(f"A study has at most {MAX_CASES:,} cases.")
    study.created_by = study.created_by or by
    study.save()
    study.questions.exclude(finding__in=findings, search__split=study.split).delete()
    for finding in findings:
        if not study.questions.filter(finding=finding).exists():
            search = create_search(study.dataset, by, finding, "", study.split)
            study.questions.create(
                finding=finding, name=finding.name, definition=finding.definition, search=search
            )
    if study.run:
        check_run(study.run, list(study.questions.all()), [])
    draw_again(study, by)


@transaction.atomic
def change_question(question: Question, by: User, pattern: str, threshold: float | None) -> None:
    study = locked(question.study, Study.State.DRAFT)
    if pattern.split() != question.search.pattern.split():
        question.search = create_search(study.dataset, by, question.finding, pattern, study.split)
    question.chosen_threshold = threshold
    question.save()
    draw_again(study, by)


@transaction.atomic
def draw_again(study: Study, by: User | None) -> None:
    """Run the searches that have not run, one after another, and then the draw."""
    locked(study, Study.State.DRAFT)
    if by:
        study.informed.add(by)
    superseded = Job.objects.filter(pk=study.job_id or 0, state__in=Job.ACTIVE)
    superseded.update(state=Job.State.CANCELLED, claim=None, finished_at=timezone.now())
    searches = [question.search.job for question in study.questions.select_related("search__job")]
    previous = None
    for job in (job for job in searches if job.state != Job.State.DONE):
        Job.objects.filter(pk=job.pk).update(after=previous)
        previous = send(job)
    study.job = send(create_job(DRAW, study.dataset, by, after=previous, study_id=study.pk))
    study.save(update_fields=["job"])
    audit(by, study.dataset, "study drafted", study=study.pk)


@transaction.atomic
def delete_draft(study: Study, by: User) -> None:
    audit(by, study.dataset, "draft deleted", study=study.pk)
    locked(study, Study.State.DRAFT).delete()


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
    if Role.READER not in roles_of(user, study.dataset):
        raise Refusal(f"{user} does not have the reader role in this dataset.")
    if study.assignments.filter(user=user).exists():
        raise Refusal(f"{user} is already a reader of this study.")
    assignment = study.assignments.create(
        user=user, years_of_experience=years_of_experience, knew_pools=knew_pools
    )
    _require_blind_or_declared(assignment)
    if replaces:
        if not study.assignments.filter(pk=replaces.pk, replaced_at=None).update(
            replaced_at=timezone.now()
        ):
            raise Refusal(f"{replaces.user} has already been replaced.")
        _start_reading(assignment)
    audit(
        by, study.dataset, "reader assigned", study=study.pk, reader=user.pk, knew_pools=knew_pools
    )
    return assignment


@transaction.atomic
def unassign(assignment: Assignment, by: User) -> None:
    study = locked(assignment.study, Study.State.DRAFT)
    audit(by, study.dataset, "reader unassigned", study=study.pk, reader=assignment.user_id)
    assignment.delete()


@transaction.atomic
def open_study(study: Study, by: User | None) -> None:
    """From here on the cases, questions, model, thresholds and margin are frozen."""
    study = locked(study, Study.State.DRAFT)
    if study.job is None or study.job.state != Job.State.DONE:
        raise Refusal("The cases have not been drawn yet.")
    if study.assignments.count() < 2:
        raise Refusal("Agreement needs at least two readers. TextRay had three.")
    for assignment in study.assignments.all():
        _require_blind_or_declared(assignment)
        _start_reading(assignment)
    study.state, study.opened_at = Study.State.OPEN, timezone.now()
    study.save()
    audit(by, study.dataset, "study opened", study=study.pk)


@transaction.atomic
def close_study(study: Study, by: User | None) -> None:
    study = locked(study, Study.State.OPEN)
    study.state, study.closed_at = Study.State.CLOSED, timezone.now()
    study.save()
    lift_embargoes(_holder(study))
    audit(by, study.dataset, "study closed", study=study.pk)
    analyse_again(study, by)


@transaction.atomic
def compare_run(study: Study, by: User, run: Run) -> None:
    study = locked(study, Study.State.CLOSED)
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
    if cases.exists():
        Grade.objects.filter(case__in=cases).delete()
        cases.delete()
        (draw_again if study.state == Study.State.DRAFT else analyse_again)(study, by)


def analyse_again(study: Study, by: User | None) -> None:
    study.job = send(create_job(ANALYSE, study.dataset, by, study_id=study.pk))
    study.save(update_fields=["job"])


def _require_blind_or_declared(assignment: Assignment) -> None:
    if (
        not assignment.knew_pools
        and assignment.study.informed.filter(pk=assignment.user_id).exists()
    ):
        raise Refusal(
            f"{assignment.user} has drawn or seen this study's pools. To use them all the same, "
            "add them as a reader who is not blind. The results will say so."
        )


def _start_reading(assignment: Assignment) -> None:
    study = assignment.study
    practice = study.cases.filter(pool=Case.Pool.PRACTICE).values_list("pk", flat=True)
    counted = study.cases.exclude(pool=Case.Pool.PRACTICE).values_list("pk", flat=True)
    seed = f"{study.seed}:{assignment.user.username}"
    assignment.order = reading_order(list(practice), list(counted), study.repeats, seed)
    assignment.save()
    impose_embargo(_holder(study), assignment.user, study.dataset, study.split)


def _holder(study: Study) -> str:
    return f"study:{study.pk}"
