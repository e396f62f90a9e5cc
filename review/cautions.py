"""What a journal's reviewer would object to, said while there is still time to mend it."""

from collections.abc import Iterator

from django.template.defaultfilters import pluralize

from corpus.models import Split
from review.counts import CaseFlow
from review.earlier_use import earlier_studies, exams_seen_by, open_studies_of
from review.models import Opinion, Study
from review.panels import adjudicators_of, members_of
from review.strata import UNKNOWN

USUAL_WASHOUT_DAYS = 28
NEED_A_REFERENCE = (Study.Endpoint.AUC, Study.Endpoint.SENSITIVITY, Study.Endpoint.SPECIFICITY)


def cautions_about(study: Study) -> list[str]:
    """For a study whose cases are drawn. Opening it freezes them in its protocol."""
    return [
        *_cases_seen(study),
        *_cases_used(study),
        *_model(study),
        *_balance(study),
        *_reference(study),
        *_experience(study),
    ]


def _cases_seen(study: Study) -> Iterator[str]:
    for person in study.assignments.select_related("user"):
        if seen := len(exams_seen_by(person.user, study)):
            yield (
                f"{person.user} has met {seen} of the cases before, in another study, in a label "
                "check or on an exam's page, and may remember them."
            )
        for other, shared in open_studies_of(person.user, study).items():
            yield (
                f"{person.user} also takes part in the open study “{other}”, which has {shared} "
                "of these cases. What one study shows them can reach the other."
            )


def _cases_used(study: Study) -> Iterator[str]:
    uses = [
        f"{count} of the cases tested a model in the study “{earlier}”."
        for earlier, count in earlier_studies(study).items()
    ]
    uses += CaseFlow.model_validate(study.flow).tested_before
    if uses:
        yield (
            f"{' '.join(uses)} If such results helped to choose or improve a model, these cases "
            "flatter it."
        )


def _model(study: Study) -> Iterator[str]:
    cases = study.counted_cases
    if study.run and (tuned := cases.filter(exam__patient__split=Split.VALIDATION).count()):
        yield f"{tuned} of the cases are validation exams, on which {study.run} was tuned."
    if study.outside_model:
        unscored = Opinion.objects.filter(case__in=cases, score=None).order_by()
        if count := unscored.values("case").distinct().count():
            yield f"{study.outside_model} lacks a score for {count} of the cases."
    if study.design == Study.Design.CONCURRENT:
        yield (
            "Readers see the model's answer before giving theirs, so their agreement with it is "
            "inflated, and there is no unaided reading to show its effect. A cross-over has one."
        )


def _balance(study: Study) -> Iterator[str]:
    if study.stratify_by and not study.counted_cases.exclude(stratum=UNKNOWN).exists():
        yield "No case has a value to stratify by, so the draw was not stratified."
    readers = study.readers.count()
    if readers % study.groups:
        yield (
            f"{readers} reader{pluralize(readers)} cannot make {study.groups} groups of the same "
            "size, which costs some power."
        )
    if not study.is_crossover:
        return
    if readers % 2:
        yield "With an odd number of readers, one order of the sittings gets a reader more."
    if study.washout_days < USUAL_WASHOUT_DAYS:
        yield (
            f"The washout is {study.washout_days} day{pluralize(study.washout_days)}, where four "
            "weeks are usual. Readers may remember cases, and what the model said of them."
        )


def _reference(study: Study) -> Iterator[str]:
    if not study.has_panel:
        if study.primary_endpoint in NEED_A_REFERENCE:
            yield (
                "The primary endpoint needs a reference standard, and the protocol names no "
                "panel. One has to be supplied after the study closes."
            )
        return
    seats = members_of(study).count()
    can_tie = study.panel_rule == Study.PanelRule.MAJORITY and seats and seats % 2 == 0
    if can_tie and not adjudicators_of(study).exists():
        yield f"A panel of {seats} can tie, and without an adjudicator a tie gets no reference."


def _experience(study: Study) -> Iterator[str]:
    unknown = study.assignments.filter(years_of_experience=None).select_related("user")
    if names := ", ".join(str(person.user) for person in unknown):
        yield f"Journals ask for readers' years of experience, and none are given for {names}."
