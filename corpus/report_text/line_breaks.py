"""Whether a line break ends a sentence, as in a list, or only wraps it."""

import itertools
import re

WRAPPED_LINE_LENGTH = 55
SHORTEST_WRAP = 25
LINE_OF_ITS_OWN = re.compile(r"\(?\d{1,2}(?:\)|\.(?!\d))|[-*•]\s|[A-Z][A-Za-z/& ]{2,30}:|[_=*-]{4}")
RULE = re.compile(r"[_=*-]{4}\s*$")
# What a structured report puts after "Pneumothorax:" or "Pneumothorax?".
ANSWER = re.compile(
    r"[\s*•-]{0,20}(?:no|none|nil|yes|absent|present|negative|not seen)[ \t]*(?:[.;\n]|$)",
    re.IGNORECASE,
)
UNFINISHED_LINE = re.compile(
    r"(?:[,:/-]|\b(?:no|not|without|of|or|and|nor|the|an?|with|for|in|to|is|are|any))[ \t]*$",
    re.IGNORECASE,
)
# In capitals or in lower case, only the words show that a sentence goes on.
WORD_THAT_NEEDS_ANOTHER = re.compile(
    r"\b(?:acute|active|air ?space|alveolar|apical|appreciable|bony|cardiac|cardiopulmonary"
    r"|consolidative|convincing|costophrenic|definite|discrete|displaced|focal|free|frank|gross"
    r"|hiatal|hilar|interstitial|interval|lobar|lung|mediastinal|obvious|osseous|overt|pericardial"
    r"|pleural|pulmonary|radiographic|rib|significant|sizable|subcutaneous|suspicious|vascular"
    r"|vertebral|evidence|signs?|suggest|exclude|represent|shows?|demonstrates?|appears?|remains?"
    r"|may|could|cannot|be|been|has|have|was|were|at|by|from|on|than|within|there|but"
    r"|no (?:\w+ )?(?:new|large|left|right|residual|visible))[ \t]*$",
    re.IGNORECASE,
)
WORD_THAT_CONTINUES = re.compile(
    r"(?:or|nor|and|of|is|are|was|were|has|have|with|to|than|which|that|cannot|appears?|remains?"
    r"|seen|identified|noted|evident|demonstrated|visuali[sz]ed|excluded|resolved|removed)\b",
    re.IGNORECASE,
)
WORD_THAT_CAN_END = re.compile(
    r"(?:\b(?:effusion|consolidation|congestion|infection|calcification|hyperinflation|position"
    r"|o?edema|emphysema|pneumonia|hernia|fracture|disease|process|infiltrate|mass|nodule|granuloma"
    r"|change|failure|enlargement|scarring|thickening|finding|lesion|lung|chest|stud[yi]|size|base"
    r"|tube|line|catheter|pacemaker|wire|clip|limit|place|side|volume|angle|bone|ptx|chf|copd)e?s?"
    r"|\b(?:clear|normal|unremarkable|intact|stable|unchanged|enlarged|resolved|seen|identified"
    r"|noted|present|absent|none|negative|bilaterally|the left|the right)"
    r"|thorax|megaly|sis|it(?:y|ies)|[\d)])[ \t]*$",
    re.IGNORECASE,
)
STOP_SOON = re.compile(r"(?:\n[^\n.]{1,80}){1,3}\.")
STOP_INSIDE_LINE = re.compile(r"[^\W\d]{2}\. +\w")


def line_ends_sentence(text: str, newline: int) -> bool:
    line = text[text.rfind("\n", 0, newline) + 1 : newline]
    following = text[newline + 1 : newline + 41].lstrip(" \t")
    if not following:
        return True
    if not line.strip():
        return False  # The break above this blank line has decided.
    if line.rstrip().endswith(":") and ANSWER.match(text, newline):
        return False
    if following[0] == "\n":
        # Some systems put a blank line after every line.
        goes_on = following[1:].lstrip(" \t")[:1].islower()
        return not (goes_on and _is_unfinished(line))
    if LINE_OF_ITS_OWN.match(following) or RULE.search(line[-16:]):
        return True
    if UNFINISHED_LINE.search(line[-16:]):
        return False
    if following[:3].lower() == "no " or following[:2].istitle():
        return True
    if len(line) >= WRAPPED_LINE_LENGTH or (following[0].islower() and not line.islower()):
        return False
    if _is_unfinished(line) or WORD_THAT_CONTINUES.match(following):
        return False
    if STOP_SOON.match(text, newline) and not WORD_THAT_CAN_END.search(line[-24:]):
        return False  # This writer ends sentences with a full stop.
    return not _is_narrow_prose(text, newline)


def _is_unfinished(line: str) -> bool:
    return bool(UNFINISHED_LINE.search(line[-16:]) or WORD_THAT_NEEDS_ANOTHER.search(line[-32:]))


def _is_narrow_prose(text: str, newline: int) -> bool:
    """Whether the lines around are sentences that were wrapped where the next word did not fit."""
    reach = 4 * WRAPPED_LINE_LENGTH
    above = text[max(0, newline - reach) : newline].rpartition("\n\n")[2].split("\n")[-3:]
    below = text[newline + 1 : newline + reach].partition("\n\n")[0].split("\n")[:3]
    lines = [line.rstrip() for line in above + below]
    width = max(map(len, lines))
    if width < SHORTEST_WRAP or not any(map(STOP_INSIDE_LINE.search, lines)):
        return False
    return all(
        line.endswith((".", ":")) or len(line) + 1 + len(after.split(" ")[0]) > width
        for line, after in itertools.pairwise(lines)
    )
