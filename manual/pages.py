"""Reading the Markdown files of docs/."""

import functools
import itertools
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin

CONTENTS = "index"
# Without HTML, whatever looks like a tag stays text. The anchors are those that GitHub makes.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
MARKDOWN.use(anchors_plugin, max_level=3)


@dataclass(frozen=True)
class Section:
    page: str
    anchor: str
    heading: str
    level: int
    paragraphs: list[str]  # as plain text; a table's cell and a block of code count as one each

    @property
    def url(self) -> str:
        return address_of(self.page, self.anchor if self.level > 1 else "")


@dataclass(frozen=True)
class Page:
    name: str
    html: SafeString
    sections: list[Section]

    @property
    def title(self) -> str:
        return self.sections[0].heading

    @property
    def url(self) -> str:
        return address_of(self.name)


@dataclass(frozen=True)
class Chapter:
    heading: str
    pages: list[Page]


def address_of(page: str, anchor: str = "") -> str:
    path = reverse("manual") if page == CONTENTS else reverse("manual-page", args=[page])
    return f"{path}#{anchor}" if anchor else path


@functools.cache
def all_pages() -> dict[str, Page]:
    return {file.stem: read_page(file) for file in sorted(settings.READROOM_DOCS.glob("*.md"))}


@functools.cache
def all_pictures() -> dict[str, Path]:
    files = settings.READROOM_DOCS.rglob("*.png")
    return {file.relative_to(settings.READROOM_DOCS).as_posix(): file for file in files}


@functools.cache
def chapters() -> list[Chapter]:
    """The pages that the contents link to, under its headings."""
    found: list[Chapter] = []
    tokens = MARKDOWN.parse((settings.READROOM_DOCS / f"{CONTENTS}.md").read_text("utf-8"))
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.tag == "h2":
            found.append(Chapter(_plain_text(tokens[index + 1]), []))
        for child in token.children or []:
            if found and child.type == "link_open":
                found[-1].pages.append(all_pages()[Path(str(child.attrs["href"])).stem])
    return found


def read_page(file: Path) -> Page:
    tokens = MARKDOWN.parse(file.read_text("utf-8"))
    for token in tokens:
        for child in token.children or []:
            _point_into_the_site(child)
    html = MARKDOWN.renderer.render(tokens, MARKDOWN.options, {})
    return Page(file.stem, mark_safe(html), _sections(file.stem, tokens))


def _point_into_the_site(token: Token) -> None:
    if token.type == "image":
        token.attrs["src"] = reverse("manual-picture", args=[token.attrs["src"]])
    if token.type == "link_open":
        link = urlsplit(str(token.attrs["href"]))
        if not link.scheme and link.path.endswith(".md"):
            token.attrs["href"] = address_of(link.path.removesuffix(".md"), link.fragment)


def _sections(page: str, tokens: list[Token]) -> list[Section]:
    sections: list[Section] = []
    for before, token in itertools.pairwise(tokens):
        if before.type == "heading_open" and "id" in before.attrs:
            anchor, level = str(before.attrs["id"]), int(before.tag[1])
            sections.append(Section(page, anchor, _plain_text(token), level, []))
        elif token.type in ("inline", "fence"):
            sections[-1].paragraphs.append(_plain_text(token))
    return sections


def _plain_text(token: Token) -> str:
    pieces = []
    for child in token.children or [token]:
        pieces.append(" " if child.type == "softbreak" else child.content)
    return " ".join("".join(pieces).split())
