"""How good the labels would be if one source of suggestions made them alone."""

from dataclasses import dataclass

import numpy as np

from common.bulk import Among
from corpus.models import Occurrence
from corpus.report_text.sentences import LABELLED_SECTIONS
from curation.checks.estimates import Accuracy
from curation.checks.measuring import Reference
from curation.checks.models import LabelCheck
from curation.checks.references import read_reports
from curation.suggestions.sources.interface import SOURCE_TITLES
from curation.suggestions.stored import decisions_by_source


@dataclass(frozen=True)
class SourceAccuracy:
    key: str
    name: str
    answered: float  # the share of the sample's sentences on which it did not abstain
    accuracy: Accuracy


def measure_sources(check: LabelCheck) -> list[SourceAccuracy]:
    """By today's suggestions, a hedge counting as positive. A source that has none is left out."""
    reference = Reference(check, read_reports(check), check.findings)
    row_of = {each.sampled.report_id: row for row, each in enumerate(reference.read)}
    places = Occurrence.objects.filter(Among("report", row_of), section__in=LABELLED_SECTIONS)
    pairs = list(places.values_list("report", "sentence"))
    sentences = {sentence for _, sentence in pairs}
    measured = []
    for source, decisions in decisions_by_source(check.dataset, sentences).items():
        if not decisions:
            continue
        labelled = np.zeros_like(reference.present)
        for report, sentence in pairs:
            if sentence in decisions:
                labelled[row_of[report], reference.columns_of(decisions[sentence].findings)] = True
        overall = reference.measure(labelled, excluded=np.zeros(len(labelled), bool)).overall
        answered = len(decisions) / len(sentences)
        measured.append(SourceAccuracy(source, SOURCE_TITLES[source], answered, overall))
    return measured
