"""Scores as tables spell them."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from common.refusal import Refusal
from corpus.formats.cells import BLANKS

UNREADABLE = math.inf  # An infinite score is of no use either.
WORDS = (
    dict.fromkeys(BLANKS | {"<na>", "\N{EN DASH}", "\N{EM DASH}"}, math.nan)
    | dict.fromkeys(["yes", "y", "true", "positive", "pos", "present", "detected"], 1.0)
    | dict.fromkeys(["no", "n", "false", "negative", "neg", "absent", "not detected"], 0.0)
)
COMMA_OF_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
POINT_OF_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:[.,' ]\d{3})+(?:[.,]\d+)?")
DRESSED = re.compile(r"""^(?:'|=")|"$""")  # guarded against a spreadsheet


class ScoreReader:
    """For one table, since only all its cells together show what a comma means."""

    def __init__(self) -> None:
        self._has_decimal_commas = False
        # The first cell of each kind:
        self._grouped = self._doubtful_comma = self._doubtful_point = ""

    def read(self, cells: Sequence[str]) -> NDArray[np.float64]:
        """NaN for an empty cell, and UNREADABLE for one that is no score."""
        try:
            scores = np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            scores = np.fromiter(map(self._score_in, cells), np.float64, len(cells))
        scores[np.isinf(scores)] = UNREADABLE
        return scores

    def require_no_doubt(self, file_name: str) -> None:
        doubtful = self._doubtful_point if self._has_decimal_commas else self._doubtful_comma
        # Leaving such cells out would drop just the highest scores.
        if cell := self._grouped or doubtful:
            raise Refusal(
                f"{file_name}: the separators in scores like {cell} could mark decimals or "
                "thousands. Save the scores with a decimal point, and no separator of thousands."
            )

    def _score_in(self, cell: str) -> float:
        if cell in WORDS:
            return WORDS[cell]
        if not self._doubtful_point and POINT_OF_THOUSANDS.fullmatch(cell):
            self._doubtful_point = cell
        try:
            return float(cell)
        except ValueError:
            return self._spelt_otherwise(cell[:100])

    def _spelt_otherwise(self, cell: str) -> float:
        plain = unicodedata.normalize("NFKC", cell).strip().lower().replace("\N{MINUS SIGN}", "-")
        plain = DRESSED.sub("", plain)
        if plain in WORDS:
            return WORDS[plain]
        number = plain.removesuffix("%").rstrip()
        try:
            # By its exponent, since 70.1 / 100 is not the number that a threshold of 0.701 is.
            score = float(number.replace(",", ".") + ("e-2" if plain.endswith("%") else ""))
        except ValueError:
            if GROUPED.fullmatch(plain):
                self._grouped = self._grouped or plain
            return UNREADABLE
        if COMMA_OF_THOUSANDS.fullmatch(plain):
            self._doubtful_comma = self._doubtful_comma or plain
        elif "," in number:
            self._has_decimal_commas = True
        return score
