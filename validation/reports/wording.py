"""What a validation means, in sentences for someone who knows no statistics."""

from collections.abc import Sequence

from django.template.defaultfilters import pluralize
from django.utils.text import capfirst, get_text_list

from validation.reports.judging import YES
from validation.reports.models import Validation
from validation.reports.results import (
    AUC,
    FEW_PATIENTS,
    GAPS_WORTH_A_LOOK,
    FindingResult,
    Overlap,
    Shortfall,
    Threshold,
)
from validation.scores.findings import Scale
from validation.scores.models import Model
from validation.stats.intervals import Estimate

NAMED = 4  # in one sentence
WEAK_GROUPS_NAMED = 2
CHANCE = 0.5
SCALE = (
    "The AUC says how well scores tell exams with a finding from those without: 0.5 is a coin "
    "toss, and 1 is perfect."
)


def opening(validation: Validation) -> list[str]:
    """Short paragraphs: what was tested, how it did, for whom it fails, and beside what."""
    results = validation.results
    flow, judged = results.flow, results.judged
    cohort = f" in the cohort “{validation.cohort}”" if validation.cohort else ""
    tested = (
        f"{validation.model} was tested on {counted(flow.scored, 'exam')} of "
        f"{counted(flow.patients, 'patient')}{cohort}, against {validation.reference_name}."
    )
    if failed := flow.answered - flow.scored:
        tested += f" It gave no score for another {counted(failed, 'exam')}."
    if not judged:
        return [tested, "No finding has both positive and negative exams, so none can be judged."]
    # A finding with a handful of patients would be the best or the worst by luck.
    firm = [finding for finding in judged if not finding.is_small] or judged
    said = [tested, " ".join([_ranking(firm, len(firm) == len(judged)), SCALE, *_calls(firm)])]
    said += _weak_groups(judged)
    if validation.other_model:
        said.append(_comparison(validation))
    return said


def caveats(validation: Validation, only: FindingResult | None = None) -> list[str]:
    """Of all findings or of one, with the gravest first."""
    results = validation.results
    findings = [only] if only else results.findings
    flow = results.flow
    said = _overlap(validation.model, results.overlap, flow.patients)
    if validation.other_model:
        said += _overlap(validation.other_model, results.other_overlap, flow.patients)
    tuned = [f for f in findings if f.threshold and f.threshold.is_from_these_exams]
    if tuned:
        said.append(
            f"The threshold of {_some(tuned, findings)} was chosen on exams that are "
            "tested here, so sensitivity and specificity will be somewhat lower on new ones."
        )
    if results.is_enriched:
        said.append(
            "These exams were not drawn at random from the clinic's, and findings may be commoner "
            "or rarer among them. PPV, NPV, alerts and calibration will differ in practice."
        )
    if small := [finding for finding in findings if finding.auc and finding.is_small]:
        said.append(
            f"For {_some(small, findings)}, fewer than {FEW_PATIENTS} patients have the "
            "finding or fewer than that lack it, so the figures are rough."
        )
    if unscored := [finding for finding in findings if finding.unscored_positives]:
        said.append(
            f"The model gave no score for some exams that have {_listed(unscored, 'or')}. The "
            "figures leave them out. Each finding also shows its sensitivity with them as misses."
        )
    if unanswered := flow.selected - flow.answered:
        said.append(
            f"The reference has no answer for {unanswered:,} of the {flow.selected:,} exams, so "
            "they are left out."
        )
    if results.is_weighted:
        said.append(
            "The label check drew extra reports with rare findings. Shares are weighted to undo "
            "that, and counts are of the sample as it is."
        )
    if validation.removed_exams:
        said.append(
            f"The figures still count {counted(validation.removed_exams, 'exam')} of patients who "
            "have since been removed. A new validation would leave them out."
        )
    return said


def meaning(finding: FindingResult) -> list[str]:
    """Of one finding."""
    said = [
        f"Of {counted(finding.exams, 'exam')}, the reference has {finding.name} in "
        f"{finding.positives:,}."
    ]
    if finding.auc and finding.scale == Scale.YES_NO:
        said.append(
            "The model says only yes or no, so its AUC is the mean of sensitivity and specificity, "
            "which is lower than graded scores would give."
        )
    elif finding.auc:
        said.append(
            f"Given one exam with it and one without, the model scores the right one higher "
            f"{_percent(finding.auc.value)} of the time."
        )
    else:
        said.append("An AUC needs both positive and negative exams.")
    return [*said, *_calls([finding]), *_weak_groups([finding])]


def threshold(own: Threshold | None, subject: str) -> str:
    if own is None:
        return ""
    if own == YES:
        return f"{subject} is {own.basis}."
    return f"{subject}, {own.value:.6g}, was {own.basis or 'stated with the model'}."


def drift(finding: FindingResult) -> str:
    period = finding.period
    firm = [month for month in finding.months if not month.is_small]
    if not firm:
        return f"Every {period} has too few patients to judge by itself."
    among = f"the {counted(len(firm), period)} with enough patients"
    said = []
    for measure in GAPS_WORTH_A_LOOK:
        if low := [month.name for month in firm if measure in month.lower_measures(finding)]:
            said.append(
                f"The {measure} is clearly lower than overall in {len(low):,} of {among}, most "
                f"recently in {low[-1]}."
            )
    if not said:
        return f"Of {among}, none is clearly worse than the whole."
    return " ".join([*said, f"One {period} in forty may be so by chance."])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


def _ranking(findings: Sequence[FindingResult], is_all: bool) -> str:
    among = "It" if is_all else "Among the findings with enough patients, it"
    by_auc = sorted(((f.auc, f.name) for f in findings if f.auc), key=lambda pair: pair[0].value)
    (worst, worst_name), (best, best_name) = by_auc[0], by_auc[-1]
    if len(by_auc) == 1:
        said = f"For {best_name}, its AUC is {_auc(best)}."
    elif all(finding.is_small for finding in findings):
        said = (
            "No finding has enough patients to tell where it does best or worst. Its AUCs run "
            f"from {worst.value:.2f} to {best.value:.2f}, and luck may explain the gaps."
        )
    else:
        said = (
            f"{among} does best for {best_name}, with an AUC of {_auc(best)}, and worst for "
            f"{worst_name}, with {_auc(worst)}."
        )
    if backwards := [finding for finding in findings if finding.auc and finding.auc.high < CHANCE]:
        said += (
            f" For {_listed(backwards)} it is worse than chance: check that a higher score means "
            "that the finding is likelier."
        )
    return said


def _calls(findings: Sequence[FindingResult]) -> list[str]:
    points = [finding.point for finding in findings if finding.point]
    sensitivities = [point.sensitivity.value for point in points if point.sensitivity]
    if not sensitivities:
        return []
    ppvs = [point.ppv.value for point in points if point.ppv]
    if not ppvs:
        return ["It raised no alert at all, so it missed every case."]
    where = "At its threshold" if len(findings) == 1 else "Depending on the finding,"
    return [
        f"{where} it catches {_span(sensitivities)} of the cases, and {_span(ppvs)} of its "
        "alerts are right."
    ]


def _weak_groups(findings: Sequence[FindingResult]) -> list[str]:
    weak = []
    for finding in findings:
        for breakdown in finding.breakdowns:
            for group in breakdown.groups:
                if shortfalls := group.shortfalls(finding):
                    gravest = max(shortfalls, key=lambda each: each.gravity)
                    where = f"{finding.name} where the {breakdown.title.lower()} is {group.name}"
                    weak.append((gravest.gravity, f"{where} ({_shortfall(gravest)})"))
    if weak:
        worst = [text for _, text in sorted(weak, reverse=True)[:WEAK_GROUPS_NAMED]]
        more = len(weak) - len(worst)
        rest = f" The tables of subgroups mark {counted(more, 'more such gap')}." if more else ""
        return [f"It does clearly worse for {', and for '.join(worst)}.{rest}"]
    groups = [group for f in findings for breakdown in f.breakdowns for group in breakdown.groups]
    if all(group.is_small for group in groups):
        return []
    return ["No subgroup that is large enough to judge does clearly worse than the whole."]


def _shortfall(own: Shortfall) -> str:
    shown = "{:.2f}".format if own.measure == AUC else _percent
    return f"{own.measure} {shown(own.part.value)}, against {shown(own.whole.value)} overall"


def _comparison(validation: Validation) -> str:
    results = validation.results
    gaps = [(finding, finding.comparison.auc) for finding in results.findings if finding.comparison]
    if not gaps:
        return f"{validation.other_model} has scored too few of the same exams for a comparison."
    verdicts = {
        "higher": [finding for finding, gap in gaps if gap.low > 0],
        "lower": [finding for finding, gap in gaps if gap.high < 0],
        "not clearly different": [finding for finding, gap in gaps if gap.low <= 0 <= gap.high],
    }
    parts = [f"{word} for {_some(own, results.findings)}" for word, own in verdicts.items() if own]
    return f"Beside {validation.other_model} on the same exams, its AUC is {'; '.join(parts)}."


def _overlap(model: Model, overlap: Overlap | None, patients: int) -> list[str]:
    said = []
    if overlap and overlap.trained_on:
        said.append(
            f"{model} was trained on {overlap.trained_on:,} of these {patients:,} patients, so the "
            "figures flatter it. Choose a cohort from the test split."
        )
    if overlap and overlap.tuned_on:
        said.append(
            f"{model} was tuned on the validation split, which has {overlap.tuned_on:,} of these "
            f"{patients:,} patients, so the figures may flatter it."
        )
    return [capfirst(sentence) for sentence in said]


def _some(findings: Sequence[FindingResult], every: Sequence[FindingResult]) -> str:
    return "every finding" if len(findings) == len(every) > 1 else _listed(findings)


def _listed(findings: Sequence[FindingResult], joiner: str = "and") -> str:
    names = [finding.name for finding in findings]
    if len(names) > NAMED:
        names[NAMED - 1 :] = [f"{len(names) - NAMED + 1} other findings"]
    return str(get_text_list(names, joiner))


def _auc(auc: Estimate) -> str:
    return f"{auc.value:.2f} (95% interval {auc.low:.2f} to {auc.high:.2f})"


def _span(shares: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(map(_percent, (min(shares), max(shares)))))


def _percent(share: float) -> str:
    """Never 0% or 100% by rounding."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
