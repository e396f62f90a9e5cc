"""JSON Lines as a table: an object on each line, whose keys are the columns."""

import json
from collections.abc import Iterator

from common.refusal import Refusal
from corpus.formats.grids import NESTED, Grid, Line
from corpus.formats.limits import MAX_COLUMNS, MAX_JSON_LINE_CHARACTERS
from corpus.formats.text import Text

NOT_AN_OBJECT = "the line is not one JSON object"
TOO_LONG = f"the line is over {MAX_JSON_LINE_CHARACTERS:,} characters, the limit"


def json_grid(text: Text) -> Grid:
    first = next((line.strip() for line in text if line.strip()), "")
    if first.startswith("[") or first == "{":
        raise Refusal(
            f"{text.path.name} is one JSON document. Save it as JSON Lines, an object on each line."
        )
    columns: dict[str, int] = {}
    for _, content in _objects(text):
        if isinstance(content, dict):
            for key in content:
                columns.setdefault(key, len(columns))
        if len(columns) > MAX_COLUMNS:
            break

    def lines() -> Iterator[Line]:
        for number, content in _objects(text):
            if isinstance(content, str):
                yield Line(number, [], content)
            elif content:
                cells = [""] * len(columns)
                for key, value in content.items():
                    cells[columns[key]] = _as_cell(value)
                yield Line(number, cells)

    return Grid(list(columns), lines)


def _objects(text: Text) -> Iterator[tuple[int, dict[str, object] | str]]:
    """Each line's number, and its object or why it has none."""
    for number, line in enumerate(text, 1):
        if len(line) > MAX_JSON_LINE_CHARACTERS:
            yield number, TOO_LONG
        elif line.strip():
            try:
                # Numbers stay as they are written, so that a long id is not rounded.
                value = json.loads(line, parse_int=str, parse_float=str)
            except (ValueError, RecursionError):
                value = None
            yield number, value if isinstance(value, dict) else NOT_AN_OBJECT


def _as_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n".join(value)
    if isinstance(value, list | dict) and value:
        return NESTED
    return ""
