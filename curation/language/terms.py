"""The notation of lexicon terms, phrase rules and searches. One term a line:

pleural effusion, hydrothorax     any of these phrases
swan|pa catheter                  either word
heart + enlarged, enlargement     a place and what is said of it, near each other
not: pericardial effusion         where this matches, the other lines do not
"""

import itertools
import math
from dataclasses import dataclass

from common.refusal import Refusal
from curation.language.words import words_of

MAX_PHRASES = 5000
MAX_CHARACTERS = 10_000

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Term:
    phrases: tuple[Phrase, ...]
    places: tuple[Phrase, ...]  # empty if the phrases stand alone
    excludes: bool


def parse_terms(text: str) -> list[Term]:
    if len(text) > MAX_CHARACTERS:
        raise Refusal(f"The phrases are over {MAX_CHARACTERS:,} characters, the limit.")
    terms, count = [], 0
    for line in filter(None, map(str.strip, text.lower().splitlines())):
        sides = [parse_phrases(side) for side in line.removeprefix("not:").split("+")]
        if len(sides) > 2 or not all(sides):
            raise Refusal(f"{line!r} needs words on both sides of a single +, or words and no +.")
        count += sum(map(len, sides))
        _check_count(count)
        terms.append(Term(sides[-1], sides[0] if len(sides) == 2 else (), line.startswith("not:")))
    return terms


def parse_phrases(text: str) -> tuple[Phrase, ...]:
    phrases: list[Phrase] = []
    for written in text.split(","):
        slots = [[words_of(choice) for choice in slot.split("|")] for slot in written.split()]
        _check_count(len(phrases) + math.prod(map(len, slots)))
        phrases += (tuple(itertools.chain(*choices)) for choices in itertools.product(*slots))
    return tuple(filter(None, phrases))


def _check_count(phrases: int) -> None:
    if phrases > MAX_PHRASES:
        raise Refusal(f"These lines spell out over {MAX_PHRASES:,} phrases, the limit.")
