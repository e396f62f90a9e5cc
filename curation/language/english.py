"""Whether a sentence is in English. Other languages share many terms, and negate otherwise."""

from collections.abc import Container

from curation.language.cues import CUES
from curation.language.vocabulary import DESCRIBING, FAULTS, PLAIN, WELCOME
from curation.language.words import word_set

# Common in reports in the language named, and not words of English reports.
FOREIGN = word_set(
    " ".join(
        {
            "Spanish": "de del el la los las con sin se y en por hay ni ausencia ausente derecho",
            "Portuguese": "da dos das em sem com não ausência ou um uma direito esquerdo",
            "Italian": "di della dei delle il nel senza si sono segni evidenza evidenti assenza "
            "assente destra sinistra",
            "French": "le les du des et est pas sans avec une au aucun aucune droit droite gauche",
            "German": "der das und mit im ist ohne kein keine keinen keiner keinem nicht nein ein "
            "eine bei rechts links beidseits nachweisbar abgrenzbar erkennbar ausgeschlossen",
            "Dutch": "het een van geen zonder niet met zijn",
            "Polish and Czech": "bez brak nie na po jest oraz ze je není",
            "Nordic": "ingen inga ikke inte utan uten uden och og ei",
            "Turkish, Romanian and Hungarian": "ve yok fara nu cu nincs nem",
        }.values()
    )
)
# No other language writes these, so they outweigh "ET tube", "de novo" and a surname.
ONLY_ENGLISH = word_set(
    """the and with without there this has have been not left right chest lung heart seen noted tube
    line small large mild from which yes effusion opacity cardiomegaly scarring thickening rib"""
)
ENGLISH_ENDINGS = tuple(
    word_set("ed ly ous ness less ing al ic ive ular ary oid ent pathy ectasis cele")
)

KNOWN = (word_set(" ".join(CUES.values())) | PLAIN | DESCRIBING | FAULTS | WELCOME) - FOREIGN


def is_english(words: list[str], named: Container[int]) -> bool:
    """`named` has the positions of the lexicon's terms, which a site may have added to."""
    if not ONLY_ENGLISH.isdisjoint(words):
        return True
    if not FOREIGN.isdisjoint(words):
        return False
    known = unknown = 0
    for index, word in enumerate(words):
        if not word.isalpha() or (len(word) == 1 and word.isascii()):
            continue
        if word in KNOWN or index in named:
            known += 1
        elif not word.isascii():
            return False
        elif not word.endswith(ENGLISH_ENDINGS):
            unknown += 1
    return unknown == 0 or known > unknown
