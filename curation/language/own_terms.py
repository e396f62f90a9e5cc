"""Terms for a finding that a site adds without any, from what it says about the finding."""

import re

from curation.language.cues import CUES, Cue
from curation.language.vocabulary import DESCRIBING, PLAIN
from curation.language.words import TOKEN, word_set, words_of

MAX_PHRASE_WORDS = 6
MAX_PHRASES = 30
MIN_ABBREVIATION = 3  # "PE" and "MS" each stand for several things
SYNONYMS = re.compile(r"\b(?:also called|also known as|synonyms?:?)\s([^.;)]*)", re.IGNORECASE)
SEPARATOR = re.compile(r",|\bor\b", re.IGNORECASE)
ARTICLE = re.compile(r"^\s*(?:an?|the|any)\s", re.IGNORECASE)
SUBSTANCES = word_set("air gas fluid")
VAGUE = SUBSTANCES | word_set("abnormal abnormality change process disease")
# A phrase of these alone would match sentences about anything.
TOO_GENERAL = PLAIN | DESCRIBING | word_set(CUES[Cue.NORMAL]) | VAGUE
NEGATING = word_set("no not without")
ANATOMY = word_set(CUES[Cue.ANATOMY]) & PLAIN | word_set("tracheal bronchial pericardial sternal")


def terms_from(name: str, abbreviations: str, definition: str) -> str:
    """In the notation of `terms`. Only whole phrases are taken, as a part may mean anything."""
    names = re.split(r"[()]", name)
    short = [each for each in abbreviations.split(",") if len(each.strip()) >= MIN_ABBREVIATION]
    synonyms = [each for listed in SYNONYMS.findall(definition) for each in SEPARATOR.split(listed)]
    opening = re.split(r"[.;(]", SYNONYMS.sub("", definition))[0].strip(" ,")
    lines = [_phrase(each) for each in names + short + synonyms]
    if len(opening.split()) > 2 and not SEPARATOR.search(opening):
        lines.append(_phrase(opening))
    lines.append(_place_and_fault(_phrase(names[0])))
    return "\n".join(list(dict.fromkeys(filter(None, lines)))[:MAX_PHRASES])


def _phrase(text: str) -> str:
    tokens = [token for token in TOKEN.findall(ARTICLE.sub("", text)) if token[0].isalnum()]
    phrase = " ".join(tokens).lower()
    words = words_of(phrase)
    if len(words) > MAX_PHRASE_WORDS or NEGATING.intersection(words):
        return ""
    # "Air under the diaphragm" has only general words, but together they say something.
    if TOO_GENERAL.issuperset(words) and (len(words) < 2 or SUBSTANCES.isdisjoint(words)):
        return ""
    return phrase


def _place_and_fault(phrase: str) -> str:
    """A name such as "rib erosion" is also written "erosion of the left sixth rib"."""
    words = words_of(phrase)
    if len(words) == 2 and words[0] in ANATOMY and words[1] not in TOO_GENERAL:
        return " + ".join(phrase.split())
    return ""
