"""Text as words that ignore case, hyphens, plurals and British spelling."""

import functools
import re
from collections.abc import Iterable

TOKEN = re.compile(
    r"[^\W\d_]+(?:['\u2019]t)?|0,\d+|\d+(?:\.\d+)?|[,;:?()/<>]|(?<= )[-\u2013\u2014](?= )"
)
DASHES = ("-", "\u2013", "\u2014")
AMERICAN = (
    ("oedem", "edem"),
    ("oesoph", "esoph"),
    ("haem", "hem"),
    ("paed", "ped"),
    ("aemi", "emi"),
    ("isation", "ization"),
    ("ised", "ized"),
    ("tumour", "tumor"),
    ("calibre", "caliber"),
    ("centre", "center"),
    ("favour", "favor"),
    ("artefact", "artifact"),
    ("goitre", "goiter"),
    ("tunnelled", "tunneled"),
    ("\u2019", "'"),
)
SINGULAR = (
    ("thoraces", "thorax"),
    ("apices", "apex"),
    ("ectases", "ectasis"),
    ("stases", "stasis"),
    ("theses", "thesis"),
    ("omata", "oma"),
    ("sses", "ss"),
    ("ies", "y"),
    ("ae", "a"),
    ("ss", "ss"),
    ("is", "is"),
    ("us", "us"),
    ("s", ""),
)


def words_of(text: str) -> list[str]:
    return [plain_word(token) for token in TOKEN.findall(text)]


def word_offsets(text: str) -> list[tuple[int, int]]:
    return [token.span() for token in TOKEN.finditer(text)]


def character_spans(text: str, word_spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    offsets = word_offsets(text)
    return sorted({(offsets[start][0], offsets[end - 1][1]) for start, end in word_spans})


def word_set(text: str) -> frozenset[str]:
    return frozenset(words_of(text))


@functools.lru_cache(maxsize=100_000)
def plain_word(token: str) -> str:
    word = ";" if token in DASHES else token.lower()
    for british, american in AMERICAN:
        word = word.replace(british, american)
    if len(word) > 3:
        for plural, singular in SINGULAR:
            if word.endswith(plural):
                return word.removesuffix(plural) + singular
    return word
