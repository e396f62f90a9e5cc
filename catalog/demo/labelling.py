"""A simulated tagger and a simulated checker, who know what each synthetic sentence means."""

import uuid

from django.db import transaction
from django.utils.text import slugify

from accounts.models import Dataset, Role
from catalog.demo.people import simulated_member
from catalog.demo.reports import AMBIGUOUS, ASIDES, findings_stated, is_said_in
from curation.checks.drawing import start_check
from curation.checks.models import LabelCheck
from curation.checks.reading import close_check, save_reading
from curation.labels.label_sets import label_job
from curation.language.decisions import PRESENT, Decision, Kind
from curation.refresh_requests import request_refresh
from curation.tagging.tags import save_tags
from jobs.terminal import run_here

FEWEST_REPORTS = 2  # Rarer sentences are left for the visitor to tag.
# The tagger stops reading at the comma, so that the label check has an error to find.
MISREAD = "No pneumothorax, small right pleural effusion."
CHECKED_REPORTS = 200


def add_tagged_labels(dataset: Dataset) -> None:
    _tag_common_sentences(dataset)
    run_here(request_refresh(dataset, None))
    run_here(label_job(dataset, None, name="Simulated tagger's labels"))


def add_label_check(dataset: Dataset) -> None:
    if dataset.label_checks.exclude(closed_at=None).exists():
        return
    design = LabelCheck(dataset=dataset, name="Simulated check", size=CHECKED_REPORTS, seed=1)
    check = start_check(design, None)
    if check.job:
        run_here(check.job)
    with transaction.atomic():
        checker = simulated_member(dataset, "simulated-checker", Role.CURATOR)
        for sampled in check.sample.select_related("report"):
            save_reading(sampled, checker, _findings_in(sampled.report.text))
        close_check(check, None)


@transaction.atomic
def _tag_common_sentences(dataset: Dataset) -> None:
    tagger = simulated_member(dataset, "simulated-tagger", Role.CURATOR)
    common = dataset.sentence_states.filter(reports__gte=FEWEST_REPORTS, source="")
    for sentence, text in list(common.order_by("pk").values_list("pk", "sentence__text")):
        save_tags(dataset, tagger, [sentence], _decision_on(text), uuid.uuid4())


def _decision_on(sentence: str) -> Decision:
    if sentence != MISREAD and (findings := _findings_in(sentence)):
        return Decision(Kind.POSITIVE, findings)
    if is_said_in(sentence, [AMBIGUOUS]):
        return Decision(Kind.AMBIGUOUS, {})
    return Decision(Kind.NEUTRAL if is_said_in(sentence, ASIDES) else Kind.NEGATIVE, {})


def _findings_in(text: str) -> dict[str, str]:
    return {slugify(name): PRESENT for name in findings_stated(text)}
