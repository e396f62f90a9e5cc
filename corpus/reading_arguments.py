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
    add_encoding_argument(parser)


def add_encoding_argument(parser: CommandParser) -> None:
    parser.add_argument(
        "--encoding",
        default="",
        help="of text files, as in cp1250; by default UTF-8, UTF-16 or Windows-1252 is found",
    )


def read_options(options: dict[str, Any], **more: Any) -> ReadOptions:
    columns = parse_columns(options["column"])
    return ReadOptions(options["date_order"], columns, encoding=options["encoding"], **more)


def parse_columns(pairs: list[str]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        field, equals, name = pair.partition("=")
        if not equals:
            raise Refusal(f"Write a column as FIELD=NAME, not {pair!r}.")
        columns[field.strip().lower().replace("-", "_").replace(" ", "_")] = name.strip()
    return columns
