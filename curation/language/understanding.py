"""What was not understood in a sentence. Any such doubt bars "negative" and "neutral".

A word such as "normal" or "no" proves nothing, as in "larger than normal" and "no lung markings".
So each word has to be one that is harmless where it stands.
"""

from collections.abc import Iterator, Set
from itertools import groupby, takewhile

from curation.language.cues import ASIDES, CLAUSE_OPENERS, DENIALS, Cue
from curation.language.english import KNOWN
from curation.language.hedges import CERTAINTY
from curation.language.matching import Parse, Span
from curation.language.scope import ALTERNATIVES, EXISTS, JOINERS, Status, end_of_item
from curation.language.vocabulary import (
    DEGREES,
    DENIABLE,
    DESCRIBING,
    DISEASE_ENDINGS,
    PLAIN,
    VERBS,
    WELCOME,
)
from curation.language.words import word_set

# With one of these, plain words make a statement: "the heart is on the right".
TITLES = word_set("dr mr mrs ms miss")  # The word after one is a name.
PLACING = word_set("in within")
BELONGING = word_set("of in within")
STATING = VERBS | PLACING
# "CT may be useful" is advice, but "borderline mediastinum on this view" is not.
SUSPECTING = word_set("borderline questionable equivocal suspicious concerning worrisome doubtful")
# A statement with one of these cues says that all is well, or speaks of something else.
REASSURING = ASIDES | {Cue.NORMAL, Cue.UNCHANGED}
# Where they are not negated, these cues report something.
REPORTING = {Cue.STILL, Cue.NOT_NORMAL, Cue.EXCEPT}
NOT_DESCRIBING = REPORTING | DENIALS | {Cue.NORMAL}


def stretches(parse: Parse) -> Iterator[range]:
    """Clauses, cut again wherever a negation or a supposition starts or ends."""
    for clause in parse.clauses:
        start = clause.start
        for index in clause[1:]:
            before, here = parse.statuses[index - 1], parse.statuses[index]
            if before is not here and not (before in CERTAINTY and here in CERTAINTY):
                yield range(start, index)
                start = index
        yield range(start, clause.stop)


def doubts(parse: Parse, named: Set[int], reported: Set[int]) -> list[Span]:
    """`named` has the positions of all terms, and `reported` of those present or uncertain."""
    sentence = _Sentence(parse, named)
    found: list[Span] = []
    for stretch in stretches(parse):
        if parse.statuses[stretch.start] not in CERTAINTY:
            found += sentence.doubts_in_denial(stretch)
        elif reported.isdisjoint(stretch):
            found += sentence.doubts_in_statements(list(_statements(parse.words, stretch)))
        else:
            # Other words describe the finding, but "not clear" reports something of its own.
            found += [
                (start, end)
                for cue, start, end in parse.cues
                if cue is Cue.NOT_NORMAL and start in stretch and start not in reported
            ]
    return found


def _statements(words: list[str], stretch: range) -> Iterator[range]:
    start = stretch.start
    for index in stretch[1:]:
        if words[index] in JOINERS:
            yield range(start, index)
            start = index
    yield range(start, stretch.stop)


def _runs(positions: list[int]) -> list[Span]:
    """Neighbouring positions as spans."""
    groups = groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0])
    runs = ([position for _, position in group] for _, group in groups)
    return [(run[0], run[-1] + 1) for run in runs]


class _Sentence:
    def __init__(self, parse: Parse, named: Set[int]) -> None:
        self.words = parse.words
        self.statuses = parse.statuses
        self.named = named
        self.abnormal = {index for span in parse.abnormal for index in range(*span)}
        self.anatomy = {start for start, _ in parse.anatomy}
        self.cue_at: list[Cue | None] = [None] * len(parse.words)
        for cue, start, end in parse.cues:
            if cue is not Cue.LITERAL:
                self.cue_at[start:end] = [cue] * (end - start)

    def doubts_in_denial(self, stretch: range) -> list[Span]:
        """A denial is harmless if it denies something bad, and nothing good."""
        whole = [(stretch.start, stretch.stop)]
        is_answer = self.words[stretch.start] == ";"  # The end of "Pneumothorax - none".
        if self.statuses[stretch.start] is Status.NEGATED and not is_answer:
            if any(self._is_welcome(index) for index in stretch):
                return whole
            if not any(self._is_deniable(index) for index in stretch):
                return whole
            if self.cue_at[stretch.start] is Cue.NO and self._takes_for_granted(stretch):
                return whole
        return _runs([index for index in stretch if not self._is_known(index)])

    def _takes_for_granted(self, stretch: range) -> bool:
        """As "no cavity in the mass" and "no sign that the mass has resolved" do the mass."""
        has_denied = False
        for index in stretch[1:]:
            if self.cue_at[index] is Cue.REMOVED and self.words[stretch.start] == "no":
                return True
            if has_denied and self.words[index] == "the" and self.words[index - 1] in BELONGING:
                owner = range(index, min(index + 4, end_of_item(self.words, index, stretch.stop)))
                owner_words = takewhile(lambda at: self.words[at] not in ALTERNATIVES, owner)
                if any(self._is_fault(at) for at in owner_words):
                    return True
            has_denied = has_denied or (self._is_fault(index) and self.words[index] != "recurrence")
        return False

    def _is_fault(self, index: int) -> bool:
        return self.words[index] not in PLAIN and self._is_deniable(index)

    def doubts_in_statements(self, statements: list[range]) -> list[Span]:
        """In "streaky and patchy opacities, 2 cm across" only the opacities need a decision."""
        has_thing = any(self._is_thing(index) for each in statements for index in each)
        return [
            span
            for statement in statements
            if not (has_thing and self._only_describes(statement))
            for span in self._doubts_in_statement(statement)
        ]

    def _only_describes(self, statement: range) -> bool:
        return not any(
            index in self.anatomy or self.cue_at[index] in NOT_DESCRIBING or self._is_thing(index)
            for index in statement
        )

    def _is_thing(self, index: int) -> bool:
        if index in self.abnormal:
            return True
        return not self._is_plain(index) and self.words[index] not in DESCRIBING

    def _doubts_in_statement(self, statement: range) -> list[Span]:
        whole = [(statement.start, statement.stop)]
        cues = {self.cue_at[index] for index in statement}
        # A denial that negates nothing here is one such as "almost resolved".
        if not cues.isdisjoint(REPORTING) or not cues.isdisjoint(DENIALS):
            return whole
        odd = [index for index in statement if not self._is_plain(index)]
        if odd:
            # In "small gallstones" it is the gallstones that need a decision.
            things = [index for index in odd if self._is_thing(index)]
            return _runs(things) if things else whole
        is_hedged = any(self.statuses[index] is Status.HEDGED for index in statement)
        if is_hedged and (Cue.NORMAL in cues or cues.isdisjoint(ASIDES)):
            return whole
        if is_hedged and not SUSPECTING.isdisjoint(self.words[statement.start : statement.stop]):
            return whole
        if cues.isdisjoint(REASSURING) and self._states_something(statement):
            return whole
        return []

    def _states_something(self, statement: range) -> bool:
        """Not so a heading, or the words before and after a denial."""
        for neighbour in (statement.start - 1, statement.stop):
            is_denial = 0 <= neighbour < len(self.words) and (
                self.statuses[neighbour] not in CERTAINTY
            )
            if is_denial and self.words[max(neighbour, statement.start)] not in JOINERS:
                return False
        words = [self.words[i] for i in statement if self.cue_at[i] not in CLAUSE_OPENERS]
        words = [word for word in words if word not in JOINERS]
        # "The lungs are" goes on with "otherwise clear", and "in the left base" with "there is".
        if not words or words[-1] in VERBS or words[0] in PLACING:
            return False
        return not STATING.isdisjoint(words) or (words[-1] in EXISTS and "as" not in words)

    def _is_plain(self, index: int) -> bool:
        word = self.words[index]
        if index in self.abnormal:
            return False
        if self.cue_at[index] or word in PLAIN or word[0].isdigit():
            return True
        if word in DEGREES or word == "associated":
            return Cue.ASIDE in self.cue_at[index + 1 : index + 4]
        return index > 0 and self.words[index - 1] in TITLES

    def _is_known(self, index: int) -> bool:
        word = self.words[index]
        if word in KNOWN or index in self.named or word[0].isdigit() or len(word) == 1:
            return True
        return word.endswith(DISEASE_ENDINGS)

    def _is_deniable(self, index: int) -> bool:
        word = self.words[index]
        if index in self.named or index in self.abnormal:
            return True
        if self.cue_at[index] is Cue.HARMLESS:
            return False
        return word in DENIABLE or (word not in KNOWN and word.endswith(DISEASE_ENDINGS))

    def _is_welcome(self, index: int) -> bool:
        if self.cue_at[index] is Cue.NORMAL:
            # These two are denials themselves, as in "Effusion: none".
            return self.words[index] not in ("none", "negative")
        if index in self.named:
            return False
        return self.cue_at[index] is Cue.NOT_NORMAL or self.words[index] in WELCOME
