"""A published encoder's description, from which it is rebuilt without its source."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class EncoderSpec:
    library: str  # timm or transformers
    architecture: str
    options: dict[str, Any]  # of the architecture
    # A grey value from 0 to 1 becomes (value - mean) / deviation, in each input channel.
    mean: list[float]
    deviation: list[float]
    own_size: int | None
