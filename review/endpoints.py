"""The one endpoint that a study names before it opens, and which of them a design can have."""

from collections.abc import Sequence

from common.refusal import Refusal
from curation.models import Finding
from review.models import Study

LARGEST_MARGIN = 0.5
LARGEST_MARGIN_IN_SECONDS = 600


def name_primary(study: Study, findings: Sequence[Finding]) -> None:
    """Wherever the design leaves it open, the usual choice for such a design."""
    if not study.primary_endpoint:
        about_aid = study.compares_treatments and study.primary_comparison != Study.Comparison.MODEL
        study.primary_endpoint = Study.Endpoint.AUC if about_aid else Study.Endpoint.AGREEMENT
    if study.primary_finding is None and findings:
        study.primary_finding = findings[0]
    if study.model is None:
        study.primary_comparison = ""
    elif not study.primary_comparison:
        about_aid = study.compares_treatments and study.primary_endpoint != Study.Endpoint.AGREEMENT
        study.primary_comparison = Study.Comparison.AID if about_aid else Study.Comparison.MODEL


def drop_outdated(study: Study, stored: Study, findings: Sequence[Finding]) -> None:
    """What a draft named for its earlier design must not stand in the way of a new one."""
    if study.primary_finding == stored.primary_finding and study.primary_finding not in findings:
        study.primary_finding = None
    is_untouched = (study.primary_endpoint, study.primary_comparison) == (
        stored.primary_endpoint,
        stored.primary_comparison,
    )
    was_about_aid = stored.primary_comparison == Study.Comparison.AID
    if is_untouched and was_about_aid and not study.compares_treatments:
        study.primary_endpoint = study.primary_comparison = ""
        study.endpoint_margin = None


def check_primary(study: Study, findings: Sequence[Finding]) -> None:
    endpoint = study.primary_endpoint
    about_aid = study.primary_comparison == Study.Comparison.AID
    if study.primary_finding not in findings:
        raise Refusal("The primary endpoint's finding must be one that the study asks about.")
    if about_aid and not study.compares_treatments:
        raise Refusal(
            "Only the sequential and cross-over designs have readers answer both with the model "
            "and without it. Choose one of those, or compare the model with the readers."
        )
    if endpoint == Study.Endpoint.AGREEMENT:
        _check_agreement(study, about_aid)
        return
    if study.model is None:
        raise Refusal("Without a model, the primary endpoint can only be the agreement rate.")
    if endpoint == Study.Endpoint.TIME and not (about_aid and study.is_crossover):
        raise Refusal(
            "Reading time can be primary only for readers with and without the model in the "
            "cross-over design, where each reading is timed on its own."
        )
    largest = LARGEST_MARGIN_IN_SECONDS if endpoint == Study.Endpoint.TIME else LARGEST_MARGIN
    if study.endpoint_margin is not None and not 0 < study.endpoint_margin <= largest:
        raise Refusal(f"The primary endpoint's margin must be above 0, and at most {largest}.")


def primary_in_words(study: Study) -> str:
    """Empty for a study that was opened before protocols named one."""
    if not (study.primary_endpoint and study.primary_finding):
        return ""
    endpoint = study.get_primary_endpoint_display()
    if study.primary_endpoint != Study.Endpoint.TIME:
        asked = study.questions.filter(finding=study.primary_finding).first()
        endpoint += f" for {(asked or study.primary_finding).name}"
    if not study.primary_comparison:
        return f"{endpoint}, among the readers."
    comparison = study.get_primary_comparison_display().lower()
    if study.primary_margin is None:
        return f"{endpoint}: {comparison}, tested for superiority."
    unit = " seconds" if study.primary_endpoint == Study.Endpoint.TIME else ""
    return (
        f"{endpoint}: {comparison}, tested for non-inferiority with a margin of "
        f"{study.primary_margin:g}{unit}."
    )


def _check_agreement(study: Study, about_aid: bool) -> None:
    if about_aid:
        raise Refusal(
            "The agreement rate compares the model with the readers. For the effect of aid, "
            "choose AUC, sensitivity, specificity or reading time."
        )
    if study.endpoint_margin is not None:
        raise Refusal("The agreement rate has a margin of its own. Leave the other one empty.")
