"""What `python -m ml` reports while it works, and the line of JSON that carries each."""

import dataclasses
import json
from collections.abc import Callable
from dataclasses import dataclass

from ml.results import Epoch

LINE_START = '{"event"'


@dataclass
class Started:
    history: list[Epoch]  # the epochs that a resumed run has behind it
    device: str


@dataclass
class Stepped:
    epoch: int
    share: float  # of the whole run


@dataclass
class Scoring:
    share: float


@dataclass
class Failed:
    message: str


Event = Started | Stepped | Epoch | Scoring | Failed
Emit = Callable[[Event], None]
NAMES = {Started: "start", Stepped: "step", Epoch: "epoch", Scoring: "scoring", Failed: "error"}


def to_line(event: Event) -> str:
    return json.dumps({"event": NAMES[type(event)], **dataclasses.asdict(event)})


def from_line(line: str) -> Event:
    fields = json.loads(line)
    match fields.pop("event"):
        case "start":
            return Started([Epoch.from_json(each) for each in fields["history"]], fields["device"])
        case "step":
            return Stepped(**fields)
        case "epoch":
            return Epoch.from_json(fields)
        case "scoring":
            return Scoring(**fields)
        case _:
            return Failed(**fields)
