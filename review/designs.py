"""A draft's design: its rules, its versions, and the questions and searches that follow from it."""

from collections.abc import Iterable, Sequence

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from common.refusal import Refusal
from common.stale_forms import version_of
from corpus.embargoes import withheld_splits
from corpus.inventory import inventory_of
from corpus.models import Split
from curation.cohorts.members import freeze, splits_of
from curation.labels.searches import create_search, search_again
from curation.models import Finding, TextSearch
from jobs.models import Job
from review import endpoints
from review.blinding import is_blind
from review.models import Question, Study
from review.sampling import MAX_CASES
from review.strata import stratifiers
from validation.scores.models import Model

SETTINGS = (
    "title",
    "instructions",
    "run_id",
    "design",
    "split",
    "positives",
    "randoms",
    "practice",
    "repeats",
    "one_per_patient",
    "seed",
    "margin",
    "outside_model_id",
    "washout_days",
    "groups",
    "scale",
    "marks",
    "panel_rule",
    "panel_sees_report",
    "primary_endpoint",
    "primary_finding_id",
    "primary_comparison",
    "endpoint_margin",
    "sizing",
    "cohort_id",
    "stratify_by",
    "allocation",
)
DESIGN_FIELDS = (*SETTINGS, "listed", "cohort_splits")
EVERY_SPLIT = "all"  # for a search: one with no split at all is listed among the curators' own
MAX_GROUPS = 20
MAX_WASHOUT_DAYS = 365


def complete_design(study: Study, by: User | None, findings: Sequence[Finding]) -> None:
    """Fill in what follows from the rest, and freeze the cohort. Call it in a transaction."""
    if study.cohort:
        if by and withheld_splits(by, study.dataset):
            raise PermissionDenied("Cohorts are withheld from you while you read an open study.")
        freeze(study.cohort, by)
    study.cohort_splits = sorted(splits_of(study.cohort)) if study.cohort else []
    if study.cohort:
        # Only a study that lies wholly in the validation split sets later studies' thresholds.
        study.split = Split.VALIDATION if study.splits == [Split.VALIDATION] else Split.TEST
    study.panel_sees_report = study.panel_sees_report and study.has_panel
    endpoints.name_primary(study, findings)


def use_model(study: Study, model: Model | None) -> None:
    study.run = model.run if model else None
    study.outside_model = model if model and model.is_outside else None


def check_design(study: Study, findings: Sequence[Finding]) -> None:
    if study.is_aided and study.model is None:
        name = "cross-over" if study.is_crossover else study.design
        raise Refusal(f"The {name} design shows a model's output, so it needs a model.")
    endpoints.check_primary(study, findings)
    if study.stratify_by and study.stratify_by not in stratifiers(study.dataset):
        raise Refusal(
            f"Cases cannot be stratified by {study.stratify_by!r}. Choose sex, age, view, year or "
            "label, or attribute:NAME for a column that an import brought."
        )
    if study.is_aided and study.repeats:
        raise Refusal(
            "A repeat would come after the reader has seen the model's answer. Set repeats to 0."
        )
    if (len(study.listed) or study.positives * len(findings) + study.randoms) > MAX_CASES:
        raise Refusal(f"A study has at most {MAX_CASES:,} cases.")


def settings_of(study: Study) -> dict[str, object]:
    """The design, without the list of exams."""
    return {name: getattr(study, name) for name in SETTINGS}


def design_version(study: Study) -> str:
    return version_of(settings_of(study), study.listed, sorted(_finding_ids(study)))


def opening_version(study: Study, user: User) -> str:
    """Of all that opening freezes. Any change to the cases comes with a new job."""
    readers = list(study.assignments.values_list("pk", flat=True))
    if not is_blind(user, study):
        return version_of(study.job_id, readers)
    # Withheld data can cause a new job too, so this goes by what people have chosen.
    questions = list(study.questions.values_list("name", "search__pattern", "chosen_threshold"))
    return version_of(settings_of(study), questions, readers)


def same_draft(
    study: Study, by: User, findings: Sequence[Finding], seed_was_chosen: bool
) -> Study | None:
    """A draft of theirs with this very design. A seed that no one chose is no part of it."""
    design = settings_of(study)
    if not seed_was_chosen:
        del design["seed"]
    asked = {finding.pk for finding in findings}
    for draft in study.dataset.studies.filter(state=Study.State.DRAFT, created_by=by, **design):
        if draft.listed == study.listed and _finding_ids(draft) == asked:
            return draft
    return None


def ask_about(study: Study, by: User | None, findings: Sequence[Finding]) -> None:
    """Give the study one question for each finding. One that stays keeps its search's words."""
    delete_questions(study.questions.exclude(finding__in=findings))
    split = study.splits[0] if len(study.splits) == 1 else EVERY_SPLIT
    for finding in findings:
        question = study.questions.filter(finding=finding).first()
        if question is None:
            search = create_search(study.dataset, by, finding, "", split)
            study.questions.create(
                finding=finding, name=finding.name, definition=finding.definition, search=search
            )
        elif question.search.split != split:
            earlier = question.search
            question.search = create_search(study.dataset, by, finding, earlier.pattern, split)
            question.save()
            cancel_jobs([earlier.job_id])
            earlier.delete()


def searches_to_run(study: Study, by: User | None) -> list[Job]:
    """A search that has not seen the latest reports would count their findings as absent."""
    revision = inventory_of(study.dataset).revision
    reports_changed = not Study.objects.filter(pk=study.pk, searched_revision=revision).exists()
    Study.objects.filter(pk=study.pk).update(searched_revision=revision)
    jobs = []
    for question in study.questions.all():
        search = question.search
        if search.job.can_retry or (reports_changed and search.job.state != Job.State.QUEUED):
            search_again(search, by)
        if search.job.state != Job.State.DONE:
            jobs.append(search.job)
    return jobs


def delete_questions(questions: QuerySet[Question]) -> None:
    """With their searches, which nothing else uses."""
    searches = list(TextSearch.objects.filter(pk__in=questions.values("search")))
    cancel_jobs(search.job_id for search in searches)
    questions.delete()
    for search in searches:
        search.delete()


def cancel_jobs(ids: Iterable[int | None]) -> None:
    """Those of them that have not ended."""
    active = Job.objects.filter(pk__in=[pk for pk in ids if pk], state__in=Job.ACTIVE)
    active.update(state=Job.State.CANCELLED, claim=None, finished_at=timezone.now())


def _finding_ids(study: Study) -> set[int]:
    return set(study.questions.values_list("finding", flat=True))
