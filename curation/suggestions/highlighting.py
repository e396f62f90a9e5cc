"""Text cut into marked and unmarked pieces, for pages to show without building markup from it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from curation.language.words import word_offsets, words_of

Pieces = list[tuple[str, str]]  # text, and the name of its mark or ""


def marked(text: str, spans_by_mark: Mapping[str, Iterable[Sequence[int]]]) -> Pieces:
    """Where marks overlap, the later one shows."""
    marks = [""] * len(text)
    for mark, spans in spans_by_mark.items():
        for start, end in spans:
            marks[start:end] = [mark] * len(marks[start:end])
    runs = groupby(zip(text, marks, strict=True), key=lambda pair: pair[1])
    return [("".join(letter for letter, _ in run), mark) for mark, run in runs]


def differences(text: str, other: str) -> Pieces:
    """`text` with the words marked that `other` lacks."""
    known = set(words_of(other))
    pairs = zip(word_offsets(text), words_of(text), strict=True)
    return marked(text, {"differs": [span for span, word in pairs if word not in known]})
