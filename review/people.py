"""Who may take part in a study, and what each of them is given to read."""

from django.utils import timezone

from accounts.access import roles_of
from accounts.models import Role
from common.refusal import Refusal
from corpus.embargoes import impose_embargo, lift_embargoes
from corpus.models import Split
from review.earlier_use import exams_seen_by
from review.models import Assignment, Case, Study
from review.panels import adjudicators_of, call_adjudicator, members_of
from review.sampling import reading_order

MAX_YEARS = 70  # of experience


def require_fit(person: Assignment) -> None:
    study, user = person.study, person.user
    if Role.READER not in roles_of(user, study.dataset):
        raise Refusal(f"{user} does not have the reader role in this dataset.")
    if not person.knew_pools and study.informed.contains(user):
        raise Refusal(
            f"{user} has drawn or seen this study's pools. To use them all the same, "
            "add them as a reader who is not blind. The results will say so."
        )
    if not person.is_reader and not study.has_panel:
        raise Refusal(
            f"This study's design has no reference panel, so {user} cannot be on one. "
            "Change the design, or leave them out."
        )


def missing_people(study: Study) -> list[str]:
    """Why the study cannot be opened with those who are assigned."""
    causes = []
    readers = study.readers.count()
    if study.groups > 1 and readers < 2 * study.groups:
        causes.append(f"{study.groups} groups need at least {2 * study.groups} readers, two each.")
    elif readers < 2:
        causes.append("A study needs at least two readers.")
    if study.has_panel and members_of(study).count() < 2:
        causes.append("The reference panel needs at least two members. Three are usual.")
    if study.panel_rule == Study.PanelRule.ADJUDICATION and not adjudicators_of(study).exists():
        causes.append("Name the adjudicator, who decides wherever the panel disagrees.")
    return causes


def start_reading(person: Assignment) -> None:
    study = person.study
    cases = study.counted_cases
    if person.is_reader:
        cases = cases.filter(group=person.group)
    exams = dict(cases.values_list("pk", "exam"))
    person.seen_before = len(exams_seen_by(person.user, study).intersection(exams.values()))
    person.began_at = timezone.now()
    if person.role != Assignment.Role.ADJUDICATOR:
        person.order = _order_of(person, list(exams))
    person.save()
    if person.role == Assignment.Role.ADJUDICATOR:
        call_adjudicator(study)
    for split in study.splits:
        impose_embargo(_holder(study, split), person.user, study.dataset, split)


def unblind_everyone(study: Study) -> None:
    for split in Split.values:
        lift_embargoes(_holder(study, split))


def _order_of(person: Assignment, cases: list[int]) -> list[int]:
    study = person.study
    practice = list(study.cases.filter(pool=Case.Pool.PRACTICE).values_list("pk", flat=True))
    seed = f"{study.seed}:{person.user.username}"
    order = reading_order(practice, cases, study.repeats if person.is_reader else 0, seed)
    if person.has_two_sittings:
        order += reading_order(practice, cases, 0, f"{seed}:second sitting")
    return order


def _holder(study: Study, split: str) -> str:
    """A holder has one embargo for each user, and a cohort can touch several splits."""
    return f"study:{study.pk}:{split}" if study.cohort_id else f"study:{study.pk}"
