"""Reading the cardiothoracic ratio, the one number that decides a finding."""

from curation.language.words import word_set

LARGEST_NORMAL_RATIO = 0.5
RATIO_NAMES = word_set("ctr cti cardiothoracic")
SECOND_WORDS = word_set("ratio index")
MORE = word_set("> above over greater more exceeds exceeding")
LESS = word_set("< below under less")
BETWEEN = word_set(
    ": ( ; is of at was about approx approximately around measures measuring estimated than"
)
SKIPPED = SECOND_WORDS | MORE | LESS | BETWEEN


def with_ratio_in_words(words: list[str]) -> list[str]:
    """Turns "CTR 0.58" into "CTR increased", which a term can match. Each word keeps its place."""
    for index, word in enumerate(words):
        if word in RATIO_NAMES or (word in SECOND_WORDS and _follows_name(words, index)):
            return _replace_value(words, index + 1)
    return words


def _follows_name(words: list[str], index: int) -> bool:
    return words[index - 1] in ("ct", "thoracic", "cardiac")


def _replace_value(words: list[str], start: int) -> list[str]:
    at = start
    while at < len(words) and words[at] in SKIPPED:
        at += 1
    measured = _ratio(words[at : at + 3])
    if measured is None:
        return words
    ratio, length = measured
    lead = words[start:at]
    if LESS.intersection(lead):
        if ratio > LARGEST_NORMAL_RATIO:
            return words
        is_large = False
    elif MORE.intersection(lead):
        if ratio < LARGEST_NORMAL_RATIO:
            return words
        is_large = True
    else:
        # The radiologist's own "normal" outweighs the number, as on an AP image or in a child.
        is_large = ratio > LARGEST_NORMAL_RATIO and "normal" not in words
    lead = [word if word in SECOND_WORDS else "is" for word in lead]
    verdict = ["increased" if is_large else "normal"] * length
    return words[:start] + lead + verdict + words[at + length :]


def _ratio(words: list[str]) -> tuple[float, int] | None:
    """The value of "0.58", "58" (per cent) or "16/30", and how many words it takes."""
    numbers = [float(word.replace(",", ".")) if word[0].isdecimal() else None for word in words]
    if not numbers or not numbers[0]:
        return None
    if words[1:2] == ["/"] and len(numbers) == 3 and numbers[2]:
        return numbers[0] / numbers[2], 3
    if numbers[0] < 1:
        return numbers[0], 1
    return (numbers[0] / 100, 1) if 25 <= numbers[0] < 100 else None
