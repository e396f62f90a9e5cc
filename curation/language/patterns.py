"""Rules' and searches' patterns: phrases in the notation of `terms`, or a /regular expression/."""

import bisect
from collections.abc import Mapping
from typing import Any

import re2

from common.refusal import Refusal
from curation.language.matching import MAX_WORDS, Mention, Parse, TermFinder
from curation.language.terms import parse_terms
from curation.language.words import word_offsets

MAX_EXPRESSION = 1000


def check_pattern(pattern: str) -> None:
    if is_expression(pattern):
        _compile(pattern)
    elif not any(not term.excludes for term in parse_terms(pattern)):
        raise Refusal("Give at least one word or phrase.")


def is_expression(pattern: str) -> bool:
    return len(pattern) > 2 and pattern.startswith("/") and pattern.endswith("/")


def _compile(pattern: str) -> Any:
    """RE2 takes time in proportion to the text, so no expression can hang a worker."""
    if len(pattern) > MAX_EXPRESSION:
        raise Refusal(f"The expression is over {MAX_EXPRESSION:,} characters, the limit.")
    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    try:
        return re2.compile(pattern[1:-1], options)
    except re2.error as error:
        cause = error.args[0].decode() if isinstance(error.args[0], bytes) else error.args[0]
        raise Refusal(f"The regular expression is not valid RE2: {cause}.") from None


class PatternFinder:
    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._expressions = {k: _compile(p) for k, p in patterns.items() if is_expression(p)}
        self._terms = TermFinder({k: p for k, p in patterns.items() if k not in self._expressions})

    def mentions(self, text: str, parse: Parse) -> list[Mention]:
        found = self._terms.mentions(parse)
        for key, expression in self._expressions.items():
            for match in expression.finditer(text):
                offsets = word_offsets(text)[:MAX_WORDS]
                first = bisect.bisect_right([end for _, end in offsets], match.start())
                last = bisect.bisect_left([start for start, _ in offsets], match.end())
                if first < last:
                    found.append(Mention(key, parse.statuses[last - 1], ((first, last),)))
        return found
