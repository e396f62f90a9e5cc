"""What one user may see of a dataset's sentences, tags, rules, hits and figures.

Stored counts, ranks and spellings come from every split. Pages and API operations therefore take
them from here alone, where nothing depends on a split that is withheld from the user.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Substr
from more_itertools import chunked

from accounts.models import Dataset, User
from common.limit_per_group import limit_per_group
from corpus.embargoes import sentence_is_visible, visible_occurrences, withheld_splits
from corpus.links import SPLITS
from corpus.models import Occurrence
from corpus.report_text.sentences import LABELLED_SECTIONS
from curation.figures import Coverage, Impact, key_of
from curation.language.decisions import Decision
from curation.models import REPORTS_IN, Hit, Rule, SentenceState, Tag, TextSearch
from curation.sentence_states import tagging_of

SPELLINGS_AT_ONCE = 200  # SQLite joins at most 500 queries into one


@dataclass
class ShownSentence:
    pk: int
    text: str
    reports: int
    suggestion: Decision | None
    suggested_by: str
    is_learned: bool
    other_suggestions: list[dict[str, Any]]  # as stored, of the sources that are switched on
    sources_disagree: bool
    attributes: dict[str, dict[str, str]]
    evidence: list[list[int]]
    unexplained: list[list[int]]
    decision: Decision | None
    source: str


class Visible:
    def __init__(self, user: User, dataset: Dataset) -> None:
        self.user = user
        self.dataset = dataset
        self.withheld = sorted(withheld_splits(user, dataset))
        self.splits = [split for split in SPLITS if split not in self.withheld]

    @property
    def is_blinded(self) -> bool:
        return bool(self.withheld)

    def sentences(self) -> QuerySet[SentenceState]:
        """To filter, count and lock. Pass the rows through `show` before anyone sees them."""
        states = self.dataset.sentence_states.all()
        if not self.is_blinded:
            return states
        counted = states.alias(shown_reports=self._report_count()).filter(Q(shown_reports__gt=0))
        # The counts are as old as the last refresh, and a patient may have changed split since.
        return counted.filter(sentence_is_visible(self.user, self.dataset))

    def commonest_first(self, states: QuerySet[SentenceState]) -> QuerySet[SentenceState]:
        if self.is_blinded:
            # An early id can come from a withheld report, so the text breaks ties.
            return states.order_by(F("shown_reports").desc(), "sentence__digest")
        return states.order_by("-reports", "pk")

    def has_words(self, words: Iterable[str]) -> Q:
        if self.is_blinded:
            # The stored spelling, and so its last stop, can be a withheld report's.
            words = [word.rstrip(".!;,") for word in words]
        return Q(*(Q(sentence__text__icontains=word) for word in words))

    def is_suggested(self, keys: list[str]) -> Q:
        suggested = Q(suggested_findings__has_any_keys=keys)
        if self._sees_no_suggestion:
            return Q(pk__in=[])
        if self.is_blinded:
            return suggested & Q(is_learned=False)
        return suggested

    def suggestion(self, state: SentenceState) -> Decision | None:
        """A learned one can come from the tags of withheld sentences."""
        if self._sees_no_suggestion or (self.is_blinded and state.is_learned):
            return None
        return state.suggestion

    def least_sure_first(self, states: QuerySet[SentenceState]) -> QuerySet[SentenceState]:
        if self._sees_no_suggestion:
            return states.order_by("sentence__digest")
        if self.is_blinded:
            # They see no learned suggestion, so it counts as none.
            sureness = Case(When(is_learned=True, then=0.0), default="sureness")
            return states.order_by(sureness, "sentence__digest")
        return states.order_by("-sources_disagree", "sureness")

    @cached_property
    def _source_order(self) -> list[str]:
        return tagging_of(self.dataset).source_order

    @property
    def _sees_no_suggestion(self) -> bool:
        """Unless the lexicon is first, even where it leads tells of what was learned."""
        return self.is_blinded and self._source_order[:1] != ["lexicon"]

    def reports_with(self, state: SentenceState) -> int:
        if self.is_blinded:
            return sum(getattr(state, REPORTS_IN[split]) for split in self.splits)
        return state.reports

    def show(self, states: Iterable[SentenceState]) -> list[ShownSentence]:
        states = list(states)
        texts = self.texts(state.pk for state in states)
        shown = []
        for state in states:
            suggestion = self.suggestion(state)
            is_hidden = self.is_blinded and suggestion is None
            others = [] if self.is_blinded else state.other_suggestions
            shown.append(
                ShownSentence(
                    pk=state.pk,
                    text=texts.get(state.pk, ""),
                    reports=self.reports_with(state),
                    suggestion=suggestion,
                    suggested_by=state.suggested_by if suggestion else "",
                    is_learned=state.is_learned and suggestion is not None,
                    other_suggestions=[
                        each for each in others if each["source"] in self._source_order
                    ],
                    sources_disagree=state.sources_disagree and not self.is_blinded,
                    attributes=state.attributes,
                    evidence=[] if is_hidden else state.evidence,
                    unexplained=state.unexplained,
                    decision=state.decision,
                    source=state.source,
                )
            )
        return shown

    def texts(self, sentence_ids: Iterable[int]) -> dict[int, str]:
        """By id. A blinded user gets each as the first report that they may see spells it."""
        ids = list(sentence_ids)
        if not self.is_blinded:
            return dict(self.dataset.sentences.filter(pk__in=ids).values_list("pk", "text"))
        spelling = Substr("report__text", F("start") + 1, F("end") - F("start"))
        places = self.occurrences().values_list("sentence", spelling)
        texts = {}
        for batch in chunked(ids, SPELLINGS_AT_ONCE):
            for pk, text in limit_per_group(places, "sentence", batch, 1):
                texts[pk] = " ".join(text.split())
        return texts

    def occurrences(self) -> QuerySet[Occurrence]:
        """In the labelled sections of current reports. Narrow it to sentences of the dataset."""
        places = visible_occurrences(self.user, self.dataset).filter(
            section__in=LABELLED_SECTIONS, report__is_current=True
        )
        if self.is_blinded:
            # Sorting is slow, but otherwise withheld rows could sway which ones come first.
            return places.order_by("report", "start")
        return places

    def tags(self) -> QuerySet[Tag]:
        return self.dataset.tags.filter(self.has_visible_sentence())

    def hits(self, search: TextSearch) -> QuerySet[Hit]:
        return search.hits.filter(self.has_visible_sentence())

    def reports_of_hits(self, search: TextSearch, hits: list[Hit]) -> dict[int, int]:
        """By hit, in how many of the searched reports its sentence stands."""
        if search.split:
            return {hit.pk: hit.reports for hit in hits}
        states = self.sentences().filter(pk__in=[hit.sentence_id for hit in hits])
        counts = {state.pk: self.reports_with(state) for state in states}
        if self.is_blinded:
            return {hit.pk: counts.get(hit.sentence_id, 0) for hit in hits}
        # The search may have found a sentence that no refresh has counted yet.
        return {hit.pk: counts.get(hit.sentence_id, hit.reports) for hit in hits}

    def has_visible_sentence(self) -> Q:
        """A filter for rows that have a `sentence`."""
        if not self.is_blinded:
            return Q()
        return Q(Exists(self.sentences().filter(pk=OuterRef("sentence"))))

    def rules(self) -> QuerySet[Rule]:
        rules = self.dataset.rules.all()
        if self.is_blinded:
            # Which phrases are proposed can depend on the tags of withheld sentences.
            return rules.exclude(origin__startswith=Rule.LEARNED, decided_at=None)
        return rules

    def impact(self, rule: Rule) -> Impact | None:
        """None until a refresh has measured it."""
        stored = rule.impact_without.get(key_of(self.withheld)) if self.is_blinded else rule.impact
        return Impact.model_validate(stored) if stored else None

    def coverage(self) -> Coverage:
        tagging = tagging_of(self.dataset)
        if self.is_blinded:
            return Coverage.model_validate(tagging.coverage_without.get(key_of(self.withheld), {}))
        return Coverage.model_validate(tagging.coverage)

    def _report_count(self) -> Any:
        count: Any = Value(0)
        for split in self.splits:
            count += F(REPORTS_IN[split])
        return count
