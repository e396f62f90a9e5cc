"""The plain text of a report that was written in HTML or RTF."""

import html
import re
from html.parser import HTMLParser

from striprtf.striprtf import rtf_to_text

from common.refusal import Refusal

MAX_MARKUP_CHARACTERS = 2**21
RTF_START = "{\\rtf"
PARAGRAPH_TAGS = {"p", "ul", "ol", "table", "section", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
LINE_TAGS = {"br", "div", "li", "tr", "dt", "pre"}
CELL_TAGS = {"td", "th", "dd"}
# What a browser hides, and what the radiologist struck out.
UNSEEN_TAGS = {"title", "style", "script", "del", "s", "strike"}
_BREAKING = "|".join(sorted(PARAGRAPH_TAGS | LINE_TAGS))
_ATTRIBUTES = r"(?:\s[^<>]{0,500})?/?>"
BREAKING_TAG = re.compile(rf"<(?:{_BREAKING}){_ATTRIBUTES}", re.IGNORECASE)
ANY_TAG = re.compile(
    rf"<(?:{_BREAKING}|html|body|b|i|u|s|del|em|strong|span|font){_ATTRIBUTES}", re.IGNORECASE
)
TAG_OR_BRACKET = re.compile(
    r"<(?P<name>/?[a-zA-Z][\w:]*+)[^<>]*>|<!--.*?(?:-->|\Z)|<[!?][^<>]*>|<", re.DOTALL
)
ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,5}|#x[0-9a-fA-F]{2,4});")


def has_markup(text: str) -> bool:
    return RTF_START in text or ("<" in text and bool(ANY_TAG.search(text)))


def plain_text(text: str) -> str:
    """Text without markup comes back as it is."""
    if not has_markup(text):
        return ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
    if len(text) > MAX_MARKUP_CHARACTERS:
        raise Refusal(f"the HTML or RTF is over {MAX_MARKUP_CHARACTERS:,} characters, the limit")
    try:
        plain = _from_rtf(text) if RTF_START in text else _from_html(text)
    except (AssertionError, LookupError, OverflowError, TypeError, ValueError):
        raise Refusal("the report's HTML or RTF is damaged") from None
    lines = (" ".join(line.split()) for line in plain.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _from_rtf(text: str) -> str:
    # The library is very slow at adding each link's address, which a report does not need.
    text = re.sub("(?i)hyperlink", "link", text)
    # The library stops at the end of a document, and a report may be made of several.
    before, *documents = text.split(RTF_START)
    parts = [before]
    for document in documents:
        inside, _, after = document.rpartition("}")
        if not inside:
            raise ValueError("cut short")
        parts += [rtf_to_text(RTF_START + inside + "}", errors="replace"), after]
    # The library puts a bar between the cells of a table.
    return "\n".join(parts).replace("|", " ")


def _from_html(text: str) -> str:
    # Where tags only make words bold, the line breaks are the text's own.
    reader = _HtmlReader(keeps_lines=not BREAKING_TAG.search(text))
    reader.feed(TAG_OR_BRACKET.sub(_bare_tag, text))
    reader.close()
    return "".join(reader.pieces)


def _bare_tag(found: re.Match[str]) -> str:
    """The parser takes minutes over many unclosed tags or quotes, so it is given none."""
    if found["name"]:
        return f"<{found['name']}/>" if found[0].endswith("/>") else f"<{found['name']}>"
    return "&lt;" if found[0] == "<" else ""


class _HtmlReader(HTMLParser):
    def __init__(self, keeps_lines: bool) -> None:
        super().__init__()
        self.pieces = ["\n"]
        self._keeps_lines = keeps_lines
        self._in_pre = False
        self._unseen_tag = ""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in UNSEEN_TAGS and not self._unseen_tag:
            self._unseen_tag = tag
        elif tag == "pre":
            self._in_pre = True
        if tag == "br":
            self.pieces.append("\n")
        else:
            self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unseen_tag:
            self._unseen_tag = ""
        elif tag == "pre":
            self._in_pre = False
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        if self._unseen_tag:
            return
        if self._keeps_lines or self._in_pre:
            self.pieces.append(data)
        elif data.strip() or not self.pieces[-1].endswith("\n"):
            self.pieces.append(re.sub(r"\s+", " ", data))

    def _separate(self, tag: str) -> None:
        if tag in PARAGRAPH_TAGS:
            self.pieces.append("\n\n")
        elif self.pieces[-1].endswith("\n"):
            return
        elif tag in LINE_TAGS:
            self.pieces.append("\n")
        elif tag in CELL_TAGS:
            self.pieces.append(" ")
