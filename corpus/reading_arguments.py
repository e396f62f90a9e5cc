"""The options that every command which reads exams takes."""

from typing import Any

from django.core.management import CommandParser

from common.refusal import Refusal
from corpus.formats.records import ReadOptions


def add_reading_arguments(parser: CommandParser) -> None:
    parser.add_argument("--date-order", choices=["dmy", "mdy"], default="")
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=NAME",
        help="the column that holds a field, as in report=Befund; no name ignores the field",
    )


def read_options(options: dict[str, Any], **more: Any) -> ReadOptions:
    return ReadOptions(options["date_order"], parse_columns(options["column"]), **more)


def parse_columns(pairs: list[str]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        field, equals, name = pair.partition("=")
        if not equals:
            raise Refusal(f"Write a column as FIELD=NAME, not {pair!r}.")
        columns[field.strip().lower().replace("-", "_").replace(" ", "_")] = name.strip()
    return columns
