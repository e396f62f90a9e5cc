"""The methods, in sentences that follow what was done and not only what was planned."""

import datetime
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import get_text_list

from review.endpoints import primary_in_words
from review.models import Assignment, Case, Study
from review.report.descriptions import range_text
from review.report.facts import Facts
from review.results import Comparison, Standing
from review.sampling import source_of
from review.statements import reference_origin
from review.stats.agreement import RESAMPLES
from review.stats.readings import DELONG, Endpoint
from review.strata import stratifier_name
from review.study_figures import corrected_tests
from validation.scores.findings import Scale

PROCEDURES = {
    "unaided": "Readers read the images alone, and never saw a model's output.",
    "sequential": "In a sequential design, readers answered each case unaided. That answer was "
    "then locked, the model's output was shown, and they answered again.",
    "concurrent": "In a concurrent design, the model's output was shown together with the images, "
    "and there was no unaided reading.",
    "crossover": "In a cross-over design, readers read their cases in two sittings: one with the "
    "model's output shown together with the images, and one without.",
}
SCALES = {
    "confidence": "For each finding they answered present or absent",
    "score": "For each finding they gave a score from 0 to 100, where 50 or more meant present",
}


def methods(facts: Facts) -> dict[str, str]:
    """Paragraphs, by their headings."""
    parts = {
        "Protocol": _protocol,
        "Cases": _cases,
        "Model": _model,
        "Readers": _readers,
        "Reading": _reading,
        "Reference standard": _reference,
        "Endpoints": _endpoints,
        "Statistical analysis": _statistics,
    }
    written = {heading: " ".join(sentences(facts)) for heading, sentences in parts.items()}
    return {heading: text for heading, text in written.items() if text}


def _protocol(facts: Facts) -> Iterator[str]:
    study = facts.study
    opened, closed = _day(study.opened_at), _day(study.closed_at)
    when = f"on {opened}" if opened == closed else f"from {opened} to {closed}"
    yield f"This reader study of existing chest radiographs ran {when}."
    if study.dataset.is_synthetic:
        yield "The data were synthetic, and came from no real patient."
    if facts.protocol is None:
        yield "Its protocol was not frozen under a fingerprint."
        return
    yield f"Its protocol was frozen before anyone read (SHA-256 {study.fingerprint})."
    count = len(facts.deviations)
    yield f"{count or 'No'} deviation{pluralize(count, ' was,s were')} recorded."


def _cases(facts: Facts) -> Iterator[str]:
    study, counts = facts.study, facts.counts
    if criteria := [step.text for step in facts.cohort_steps[1:]]:
        yield f"The cohort's criteria were, in this order: {'; '.join(criteria)}."
    yield (
        f"Of {counts.flow.in_split:,} exams in {source_of(study)} of the dataset "
        f"{study.dataset.name}, {counts.flow.with_frontal:,} had a frontal image."
    )
    if counts.flow.in_table is not None:
        yield f"The {counts.flow.in_table:,} of those in the model's table of scores were eligible."
    if listed := counts.pools.get(Case.Pool.LISTED):
        yield f"The organisers chose {listed:,} of them by a list."
    if positives := counts.pools.get(Case.Pool.POSITIVE):
        yield (
            f"To enrich the set, {positives:,} cases were drawn at random from those whose report "
            "mentioned a finding without denying it, by a text search."
        )
    if randoms := counts.pools.get(Case.Pool.RANDOM):
        yield f"{randoms:,} cases were drawn at random from {'the rest' if positives else 'all'}."
    if study.stratify_by and not listed:
        how = study.get_allocation_display().lower()
        yield f"The draw was stratified by {stratifier_name(study.stratify_by).lower()} ({how})."
    if counts.removed:
        yield f"{counts.removed:,} more were drawn, and later erased with their patients."
    yield f"That gave {counts.counted:,} cases of {facts.patients:,} patients."
    if facts.patients < counts.counted:
        yield "Exams of one patient were treated as independent, which makes intervals too narrow."


def _model(facts: Facts) -> Iterator[str]:
    study = facts.study
    if run := study.run:
        yield f"The model, {run}, was trained in Readroom on the label set {run.label_set}."
        if exams := run.exam_counts:
            yield f"It was trained on {exams.train:,} exams and tuned on {exams.validation:,}."
        yield "It was trained on no patient of this study."
    elif study.outside_model and study.outside_model.is_simulated:
        yield f"The model was {study.outside_model}. No real model gave its scores."
    elif study.outside_model:
        yield (
            f"The model was {study.outside_model}. Its scores were computed elsewhere and "
            "imported, so Readroom could not check whether it had been trained on these patients."
        )
    for result, sheet in zip(facts.results, facts.answers.sheets, strict=True):
        if result.threshold is not None:
            yield (
                f"For {result.finding}, a score of {result.threshold:.4g} or more counted as "
                f"positive; this was fixed before reading (basis: {result.threshold_basis})."
            )
            if unscored := int(np.isnan(sheet.scores).sum()):
                yield f"The model gave no score for it in {unscored} case{pluralize(unscored)}."
    if added := [row.run for row in facts.results[0].post_hoc]:
        yield f"After the study had closed, {_and(added)} {pluralize(added, 'was,were')} added."


def _readers(facts: Facts) -> Iterator[str]:
    study, readers = facts.study, facts.answers.readers
    yield f"There were {len(readers)} readers{_background(readers)}."
    if simulated := sum(reader.user.is_simulated for reader in readers):
        yield f"Of these, {simulated} {pluralize(simulated, 'was,were')} simulated, and not people."
    if study.groups > 1:
        yield (
            f"In a split-plot design, readers and cases were dealt into {study.groups} groups, "
            "balanced by experience and by the reports' findings. Each group read its own cases."
        )
    remarks = {
        "knew how the cases had been drawn, and so did not read blind": "knew_pools",
        "had met some of the cases before": "seen_before",
        "left and had someone take over; the answers of both were used": "replaced_at",
    }
    for remark, field in remarks.items():
        if count := sum(bool(getattr(reader, field)) for reader in readers):
            yield f"{count} of the readers {remark}."
    if unfinished := sum(not (reader.signed_off_at or reader.replaced_at) for reader in readers):
        yield f"{unfinished} of the readers had not signed off when the study closed."


def _reading(facts: Facts) -> Iterator[str]:
    study, counts = facts.study, facts.counts
    yield PROCEDURES[study.design]
    if study.is_crossover:
        yield from _washout(facts)
    if study.is_aided:
        heat = ", with a heat map" if study.run else ""
        has_scores = any(each.question.score_scale != Scale.YES_NO for each in facts.answers.sheets)
        output = "score, and whether that reached its threshold" if has_scores else "answer"
        yield f"For each finding, the output was the model's {output}{heat}."
    yield (
        "Each reader had the cases in a random order of their own, and was shown neither the "
        "report, clinical information, the reference standard nor other readers' answers."
    )
    is_rated = all(sheet.is_rated for sheet in facts.answers.sheets)
    answered = SCALES[study.scale]
    if study.scale == Study.Scale.CONFIDENCE and is_rated:
        answered += ", with a confidence from 1 to 6"
    yield f"{answered}, or said that they could not assess it."
    if study.marks != Study.Marks.NONE:
        yield f"They could mark a finding with a {study.marks}; marks were not analysed."
    if counts.practice:
        yield f"Practice cases ({counts.practice}) came first, and were not analysed."
    if counts.repeats:
        yield f"Hidden repeats ({counts.repeats}) measured each reader's own consistency."


def _washout(facts: Facts) -> Iterator[str]:
    readers = facts.answers.readers
    aided_first = sum(bool(reader.aided_first) for reader in readers)
    yield (
        f"The order was drawn by lot in pairs of like experience: {aided_first} began with the "
        f"model and {len(readers) - aided_first} without."
    )
    days = facts.study.washout_days
    planned = facts.protocol.washout_days if facts.protocol else days
    amended = f", amended from {planned}" if planned != days else ""
    yield f"The washout that the software enforced was {days} day{pluralize(days)}{amended}."
    if really := [round(each, 1) for each in facts.washouts.values()]:
        yield (
            f"In fact, a median of {statistics.median(really):g} days passed between the sittings "
            f"(range {min(really):g} to {max(really):g})."
        )


def _reference(facts: Facts) -> Iterator[str]:
    study, panel = facts.study, facts.panel
    if panel:
        report = "with" if study.panel_sees_report else "without"
        yield (
            f"A panel of {len(panel.members)}{_background(panel.members)}, none of them a reader, "
            f"read the cases independently, {report} the original report, and blind to the model "
            "and to the readers."
        )
        if any(member.user.is_simulated for member in panel.members):
            yield "The panel was simulated."
        if informed := sum(member.knew_pools for member in panel.members):
            yield f"{informed} of them knew how the cases had been drawn."
        bases = {
            "unanimous": panel.unanimous,
            "decided by majority": panel.majority,
            "decided by an adjudicator": panel.adjudicated,
            "that the case could not be assessed": panel.cannot_assess,
            "left unsettled": panel.unsettled,
        }
        named = [
            f"{count:,} {pluralize(count, 'was,were')} {basis}"
            for basis, count in bases.items()
            if count
        ]
        yield f"Of its {sum(bases.values()):,} rulings, one per case and finding, {_and(named)}."
    if not study.reference:
        yield "There was no reference standard, so accuracy could not be measured."
    elif study.reference != Study.Reference.PANEL:
        yield reference_origin(facts.reference_sources)
    if Study.Reference.UPLOADED in facts.reference_sources:
        yield "[Authors: say who made the uploaded reference, how, and what they were shown.]"


def _endpoints(facts: Facts) -> Iterator[str]:
    study = facts.study
    if primary := primary_in_words(study):
        yield f"The primary endpoint was named in advance. {primary}"
    else:
        yield "No primary endpoint was named in advance."
    if tests := corrected_tests(facts.results):
        yield (
            f"The other endpoints were secondary, and Holm's method corrected their p values for "
            f"{tests} test{pluralize(tests)}. Their intervals were not corrected."
        )
    if any(row.standing == Standing.EXPLORATORY for row in facts.endpoints):
        yield "Comparisons that the protocol did not name were exploratory, and not corrected."
    if any(row.endpoint == Endpoint.TIME and row.mrmc for row in facts.endpoints):
        yield (
            "Reading time was the time spent on a whole case, without pauses of over a minute in "
            "which the reader touched neither keyboard nor mouse."
        )
    yield study.sizing or "[Authors: say how the numbers of readers and cases were chosen.]"


def _statistics(facts: Facts) -> Iterator[str]:
    analysed = [(row, row.mrmc) for row in facts.endpoints if row.mrmc]
    if analysed:
        yield (
            "Comparisons used the Obuchowski-Rockette method with Hillis' degrees of freedom, with "
            "readers and cases random and every reader weighing the same. AUCs were empirical."
        )
        by_delong = [mrmc.covariance == DELONG for _, mrmc in analysed]
        if any(by_delong):
            rest = "" if all(by_delong) else ", and otherwise by the jackknife"
            yield f"Covariances were estimated by DeLong's method for fully crossed AUCs{rest}."
        else:
            yield "Covariances were estimated by the jackknife."
        if any(row.comparison == Comparison.MODEL for row, _ in analysed):
            treatment = facts.answers.sheets[0].baseline
            yield (
                f"A model on its own was taken as fixed, and compared with each reader's "
                f"{treatment} answers on the cases that both had rated."
            )
        yield "Tests for a difference were two-sided at 5%."
        if any(row.non_inferiority for row, _ in analysed):
            yield "The test for non-inferiority was one-sided at 2.5%."
    if facts.study.reference:
        yield (
            "Single readers' sensitivities and specificities have Wilson intervals. Cases without "
            "a reference were left out of every measure of accuracy."
        )
    yield "An agreement rate was taken within each case and then averaged over cases."
    if facts.study.model:
        yield (
            "The model's rate minus the readers' has a percentile interval from "
            f"{RESAMPLES:,} resamples of cases."
        )
    yield (
        "Missing answers and “cannot assess” were left out and not imputed, and the other answers "
        "on those cases were used."
    )
    if facts.versions:
        yield f"The software was {_and([' '.join(each) for each in facts.versions.items()])}."


def _background(people: Sequence[Assignment]) -> str:
    """In brackets, or empty if nothing was recorded."""
    specialties = Counter(each.get_specialty_display().lower() for each in people if each.specialty)
    parts = [f"{name}: {count}" for name, count in specialties.most_common()]
    years = [each.years_of_experience for each in people if each.years_of_experience is not None]
    if years:
        known = "" if len(years) == len(people) else f", recorded for {len(years)}"
        median = statistics.median(years)
        parts.append(f"median experience {median:g} years, range {range_text(years)}{known}")
    return f" ({'; '.join(parts)})" if parts else ""


def _day(moment: datetime.datetime | None) -> str:
    return date_format(timezone.localtime(moment), "j F Y")


def _and(words: list[str]) -> str:
    return str(get_text_list(list(words), "and"))
