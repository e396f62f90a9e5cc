import math
from statistics import NormalDist
from typing import NamedTuple

Z = NormalDist().inv_cdf(0.975)


class Proportion(NamedTuple):
    part: int
    whole: int

    @property
    def share(self) -> float | None:
        return self.part / self.whole if self.whole else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's, at 95%."""
        if not self.whole:
            return None
        centre = self.part + Z**2 / 2
        reach = Z * math.sqrt(self.part * (self.whole - self.part) / self.whole + Z**2 / 4)
        scale = self.whole + Z**2
        return max((centre - reach) / scale, 0), min((centre + reach) / scale, 1)
