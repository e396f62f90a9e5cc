"""An exam's attributes as they are stored: a JSON object, or nothing if it has none.

It is a text and not a JSON column, so that millions of exams with a few different texts are
written, compared and grouped without being parsed.
"""

import functools
import json
import math


def encode_attributes(attributes: dict[str, str]) -> str:
    return _encode(tuple(attributes.items())) if attributes else ""


@functools.lru_cache(10_000)
def _encode(pairs: tuple[tuple[str, str], ...]) -> str:
    return json.dumps(dict(pairs), sort_keys=True, separators=(",", ":"))


def decode_attributes(text: str) -> dict[str, str]:
    return json.loads(text) if text else {}


def number_in(value: str) -> float:
    """NaN, which is in no range, for a value that is no number."""
    try:
        return float(value.replace(",", "."))
    except ValueError:
        return math.nan


def merge_attributes(known: str, coming: str) -> str:
    """What is known stays."""
    if not coming or coming == known:
        return known
    return encode_attributes(decode_attributes(coming) | decode_attributes(known))
