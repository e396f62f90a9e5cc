"""The terms of docs/glossary.md: each heading is one, and its first paragraph explains it."""

import functools

from manual.pages import Section, all_pages


@functools.cache
def terms() -> dict[str, Section]:
    """By their name in lower case."""
    return {section.heading.lower(): section for section in all_pages()["glossary"].sections[1:]}
