"""Finding the sections that have every word of a question."""

import re
from dataclasses import dataclass

from manual.pages import CONTENTS, Page, Section, all_pages

LONGEST_QUESTION = 200
MOST_RESULTS = 30
EXCERPT_LENGTH = 240
SMALL_WORDS = {"a", "an", "the", "how", "do", "i", "to", "of", "is", "what", "can", "my", "in"}
# What a word counts for in a section's heading and in its page's title, against once in its text.
IN_HEADING, IN_TITLE, MOST_IN_TEXT = 10, 3, 4


@dataclass(frozen=True)
class Result:
    page: Page
    section: Section
    excerpt: list[tuple[str, bool]]  # pieces of text, and whether each is a word that was sought


def search(question: str) -> list[Result]:
    patterns = _patterns(question[:LONGEST_QUESTION])
    if not patterns:
        return []
    scored = []
    for page in all_pages().values():
        for section in page.sections:
            scores = [_score(pattern, page, section) for pattern in patterns]
            if all(scores) and page.name != CONTENTS:
                scored.append((sum(scores), page, section))
    scored.sort(key=lambda each: -each[0])
    any_word = re.compile(f"({'|'.join(each.pattern for each in patterns)})", re.IGNORECASE)
    return [
        Result(page, section, _excerpt(section, any_word))
        for _, page, section in scored[:MOST_RESULTS]
    ]


def _patterns(question: str) -> list[re.Pattern[str]]:
    words = set(re.findall(r"[^\W_]+", question.lower()))
    return [_any_form_of(word) for word in sorted(words - SMALL_WORDS or words)]


def _any_form_of(word: str) -> re.Pattern[str]:
    """So "remove" finds "removing", and "studies" finds "study"."""
    stem = re.sub(r"(?<=\w{4})(ing|ies|ed|es|e|s|y)$", "", word)
    # An underscore parts words too, as in the name of a setting.
    return re.compile(rf"(?<![^\W_]){stem}[^\W_]*", re.IGNORECASE)


def _score(pattern: re.Pattern[str], page: Page, section: Section) -> int:
    score = min(MOST_IN_TEXT, len(pattern.findall(" ".join(section.paragraphs))))
    if pattern.search(section.heading):
        score += IN_HEADING
    if pattern.search(page.title):
        score += IN_TITLE
    return score


def _excerpt(section: Section, any_word: re.Pattern[str]) -> list[tuple[str, bool]]:
    text = " ".join(section.paragraphs)
    first = any_word.search(text)
    start = 0
    if first and first.end() > EXCERPT_LENGTH:
        start = text.rfind(" ", 0, first.start() - EXCERPT_LENGTH // 3) + 1
    shown = text[start : start + EXCERPT_LENGTH]
    if start + EXCERPT_LENGTH < len(text):
        shown = shown.rpartition(" ")[0] + " …"
    if start:
        shown = "… " + shown
    return [(piece, index % 2 == 1) for index, piece in enumerate(any_word.split(shown))]
