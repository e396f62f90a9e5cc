"""The terms of docs/glossary.md: each heading is one, and its first paragraph explains it."""

import functools

from django.conf import settings

from manual.pages import Section, read_page


@functools.cache
def terms() -> dict[str, Section]:
    """By their name in lower case."""
    # Not through `all_pages`, which would hold up a process's first result page for a second.
    glossary = read_page(settings.READROOM_DOCS / "glossary.md")
    return {section.heading.lower(): section for section in glossary.sections[1:]}
