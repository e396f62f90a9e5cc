"""From a label that may be wrong to the sentences of the report that lie behind it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from accounts.models import Dataset
from corpus.models import Exam, Report
from corpus.report_text.sentences import LABELLED_SECTIONS
from curation.labels.provenance import Decided, OpenLabelSet
from curation.language.terms import Phrase, parse_terms
from curation.language.words import words_of
from curation.models import LabelSet
from curation.ontology.findings import terms_of


@dataclass(frozen=True)
class Piece:
    """A sentence of a report, after the text between it and the one before."""

    before: str
    text: str = ""
    decided: Decided | None = None  # if a label set was made from it
    is_about_finding: bool = False


class Tracer:
    """Ready labels and other references have no sentences behind them."""

    def __init__(self, dataset: Dataset, label_set: LabelSet | None) -> None:
        self.labels = OpenLabelSet(label_set) if label_set and not label_set.is_ready else None
        self._terms = {finding.key: terms_of(finding) for finding in dataset.findings.all()}

    def decided(self, exam_ids: Iterable[int]) -> dict[int, list[Decided]]:
        return self.labels.sentences(exam_ids) if self.labels else {}

    def behind(self, decided: list[Decided], keys: Collection[str]) -> list[Decided]:
        """Those that gave the finding. If none did, those that speak of it and might have."""
        giving = [each for each in decided if any(map(each.gives, keys))]
        return giving or [each for each in decided if self._mentions(each.sentence.text, keys)]

    def report_in_pieces(self, exam: Exam, keys: Collection[str]) -> list[Piece]:
        """The version that the labels were made from, or else today's. Empty without a report."""
        report = self._report(exam)
        if report is None:
            return []
        decided = self.decided([exam.pk]).get(exam.pk, [])
        by_sentence = {each.sentence.pk: each for each in decided}
        behind = {each.sentence.pk for each in self.behind(decided, keys)}
        pieces, done = [], 0
        for place in report.occurrences.filter(section__in=LABELLED_SECTIONS).order_by("start"):
            before, text = report.text[done : place.start], report.text[place.start : place.end]
            is_about = place.sentence_id in behind if decided else self._mentions(text, keys)
            pieces.append(Piece(before, text, by_sentence.get(place.sentence_id), is_about))
            done = place.end
        return [*pieces, Piece(report.text[done:])]

    def _report(self, exam: Exam) -> Report | None:
        row = self.labels.files.row_of(exam.pk) if self.labels else None
        if self.labels is None or row is None:
            return exam.reports.filter(is_current=True).first()
        return exam.reports.filter(pk=int(self.labels.files.report_ids[row])).first()

    def _mentions(self, text: str, keys: Collection[str]) -> bool:
        """By a finding's terms or their places, so that "heart size is normal" counts too."""
        words = tuple(words_of(text))
        terms = [term for key in keys for term in parse_terms(self._terms.get(key, ""))]
        return any(
            _contains(words, phrase)
            for term in terms
            if not term.excludes
            for phrase in term.places or term.phrases
        )


def _contains(words: Phrase, phrase: Phrase) -> bool:
    return any(words[start : start + len(phrase)] == phrase for start in range(len(words)))
