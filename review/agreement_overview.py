"""What several findings' agreement rates come to, for the first sentences of a page."""

from collections import Counter
from collections.abc import Sequence

from review.statements import Summary, what_flatters_the_model
from review.stats.agreement import FindingAgreement
from review.tables import Entry

OUTCOMES = {
    "agrees more": "agreed with the radiologists more than they did with each other",
    "agrees less": "agreed with the radiologists less than they did with each other",
    "no difference shown": "was not shown to agree more or less than the radiologists did",
}
UNJUDGED = "cannot be judged, for the reason in the table"
CAVEAT = (
    "Each figure holds for its own readers and cases. Agreement is high by luck when nearly every "
    "case is negative, and to agree with radiologists is not always to be right."
)


def overview_of(results: Sequence[FindingAgreement]) -> Summary:
    rates = sorted((row.readers_aar, row.finding) for row in results if row.readers_aar is not None)
    if not rates:
        return Summary("There is no result, since no case was answered by two readers.", "", "")
    (lowest, hardest), (highest, easiest) = rates[0], rates[-1]
    if len(rates) == 1:
        headline = f"On {hardest}, two readers gave the same answer {lowest:.0%} of the time."
    else:
        headline = (
            f"Two readers gave the same answer between {lowest:.0%} of the time ({hardest}) and "
            f"{highest:.0%} ({easiest})."
        )
    outcomes = Counter(_outcome(row) for row in results if row.model_aar is not None)
    total = outcomes.total()
    sentences = [
        f"In {count} of {total} comparisons, the model {words}."
        if total > 1
        else f"The model {words}."
        for words in (*OUTCOMES.values(), UNJUDGED)
        if (count := outcomes[words])
    ]
    return Summary(headline, " ".join(sentences), CAVEAT)


def study_warnings(entries: Sequence[Entry]) -> list[str]:
    warnings = []
    for study in dict.fromkeys(entry.study for entry in entries if entry.study):
        own = what_flatters_the_model(study)
        if study.has_simulated_readers:
            own.append("Its readers are simulated, so it says nothing about radiologists.")
        if own:
            warnings.append(f"{study.title}: {' '.join(own)}")
    return warnings


def _outcome(row: FindingAgreement) -> str:
    named = (words for start, words in OUTCOMES.items() if row.verdict.startswith(start))
    return next(named, UNJUDGED)
