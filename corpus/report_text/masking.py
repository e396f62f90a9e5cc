"""Taking identifiers out of report text. docs/data.md says what this does not remove."""

import re
from collections.abc import Iterable

MASK = "XXXX"  # as in Open-i
SHORTEST_ID = 4
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
DAY = r"[0-3]?\d(?:st|nd|rd|th)?\b"
NUMBERED = re.compile(
    r"(?<![\w.])(?:"
    r"\d{4}([-/.])[01]?\d\1[0-3]?\d(?:T[\d:]+)?"
    r"|[0-3]?\d([-/.])[0-3]?\d\2(?:\d{4}|\d{2})"
    rf"|{DAY}(?:\s+of)?[\s-]+{MONTH}[.,]?[\s-]+(?:\d{{4}}|\d{{2}})"
    rf"|{MONTH}\.?\s+(?:{DAY},?\s+)?(?:19|20)\d\d"
    r"|\d{3}-\d{2}-\d{4}"  # a US social security number
    r"|(?:\+?1[ .-]?)?(?:\(\d{3}\)\s?|\d{3}[ .-])\d{3}[ .-]\d{4}|\d{3}-\d{4}"
    r"|(?:\+\d{1,3}|0\d{1,4})(?:[ .-]\(?\d{2,7}\)?){2,4}|0\d{3,4} \d{5,7}"
    r"|\+?[a-z]{0,5}\d{7,}"
    r")(?!\w)",
    re.IGNORECASE,
)
# No report has any of the above without this, and most have none.
MAYBE_NUMBERED = re.compile(
    r"\d(?:\d{3}|[-/. ](?:\(|\d+\)?[-/. ]\(?\d)"
    r"|(?:st|nd|rd|th)?(?:\s+of)?[\s-]+[a-z]{3,9}[.,]?[\s-]+\d)",
    re.IGNORECASE,
)
ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|https?://\S*[\w/]")
WORD = re.compile(r"(?:[OoDd]')?[^\W\d_]+")
TITLE = re.compile(r"\b(?:mrs?|ms|miss|dr|prof|name:|patient:|by:)\.?\s*$", re.IGNORECASE)
BETWEEN_NAMES = re.compile(r"[ ,^'\u2019-]*\n?(?:[A-Z]\.? +)?")
# Surnames that reports also use as words. Masking "Small" or "May" alone would change a label.
REPORT_WORDS = frozenset(
    """air an and ap are as at ball band base be bell blunt bone bones bulla by cage can case chest
    clear clip clips cross day de deep do due dye early edge field fields fine flat free full good
    grade gross hazy he heart high hila hill in is large lead leads left less light like line lines
    little lobe long low lower lung lungs major mark marks mass may mid mild minor more neck new no
    non nor normal not of old on or pa pace pacer past patch patient plate poor port post prior rib
    ribs right ring rod round scar sharp short side sign small so soft spine stable stent still
    strong test the tip to trace tube two unknown up upper view wall well west white will wire
    young""".split()  # noqa: SIM905
)


def mask_report(text: str, names: Iterable[str], identifiers: Iterable[str]) -> str:
    for identifier in dict.fromkeys(identifiers):
        # A word or a small number that happens to be an id is left alone.
        if len(identifier) >= SHORTEST_ID and identifier.lower() in text.lower():
            whole = rf"(?<![\w.]){re.escape(identifier)}(?!\w)"
            text = re.sub(whole, MASK, text, flags=re.I) if re.search(r"\d", identifier) else text
    if "@" in text or "://" in text:
        text = ADDRESS.sub(MASK, text)
    if MAYBE_NUMBERED.search(text):
        text = NUMBERED.sub(MASK, text)
    for name in dict.fromkeys(names):
        text = _mask_name(text, {part for part in WORD.findall(name.casefold()) if len(part) > 1})
    return text


def _mask_name(text: str, parts: set[str]) -> str:
    """Each run of the name's parts. A report word needs another part, or a title before it."""
    runs: list[list[re.Match[str]]] = []
    folded = text.casefold()
    for word in WORD.finditer(text) if any(part in folded for part in parts) else ():
        if word[0].casefold() in parts:
            if runs and BETWEEN_NAMES.fullmatch(text, runs[-1][-1].end(), word.start()):
                runs[-1].append(word)
            else:
                runs.append([word])
    pieces, done = [], 0
    for run in runs:
        start, words = run[0].start(), {word[0].casefold() for word in run}
        titled = TITLE.search(text, max(0, start - 12), start)
        if titled or not words <= REPORT_WORDS or (len(words) > 1 and run[-1][0].istitle()):
            pieces += [text[done:start], MASK]
            done = run[-1].end()
    return "".join([*pieces, text[done:]])
