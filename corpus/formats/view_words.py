"""An image's view, from the words that headers, tables and file names use for it."""

import re
from typing import NamedTuple

from corpus.formats.records import FRONTAL, LATERAL, OTHER, UNKNOWN

WORDS = {
    (FRONTAL, "PA"): r"pa|p\.a|postero[ -]?anterior|posterior[ -]anterior",
    (FRONTAL, "AP"): r"ap|a\.p|antero[ -]?posterior|anterior[ -]posterior",
    (FRONTAL, ""): r"frontal|front",
    (LATERAL, ""): r"lateral|lat|ll|rl|^l$",
    (OTHER, ""): r"oblique|obl|decub\w*|[lr]ld|[lr][ap]o|[lr]lo|lordotic|swimmers?",
}
PATTERNS = {key: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])") for key, words in WORDS.items()}


class View(NamedTuple):
    view: str = UNKNOWN
    projection: str = ""


def view_in(text: str) -> View:
    """Unknown also for "PA and lateral", which describes the exam and not the image."""
    found = [key for key, pattern in PATTERNS.items() if pattern.search(text.strip().lower())]
    views = {view for view, _ in found}
    if OTHER in views:
        return View(OTHER)
    if len(views) != 1:
        return View()
    projections = {projection for _, projection in found if projection}
    return View(views.pop(), projections.pop() if len(projections) == 1 else "")
