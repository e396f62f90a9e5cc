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
class Extracting:
    done: int  # of the images whose features were not cached
    total: int


@dataclass
class Fitting:
    share: float


@dataclass
class Checked:
    """What trying an encoder showed."""

    parameters: int
    seconds_per_image: float  # to encode it, without training
    bytes_per_image: int  # in the feature cache
    device: str
    own_size: int | None = None  # the side of the images that it was published for


@dataclass
class Scoring:
    share: float


@dataclass
class Failed:
    message: str


Event = Started | Stepped | Extracting | Fitting | Epoch | Scoring | Checked | Failed
Emit = Callable[[Event], None]
NAMES: dict[type[Event], str] = {
    Started: "start",
    Stepped: "step",
    Extracting: "extracting",
    Fitting: "fitting",
    Epoch: "epoch",
    Scoring: "scoring",
    Checked: "checked",
    Failed: "error",
}
KINDS = {name: kind for kind, name in NAMES.items()}


def to_line(event: Event) -> str:
    return json.dumps({"event": NAMES[type(event)], **dataclasses.asdict(event)})


def from_line(line: str) -> Event:
    fields = json.loads(line)
    match fields.pop("event"):
        case "start":
            return Started([Epoch.from_json(each) for each in fields["history"]], fields["device"])
        case "epoch":
            return Epoch.from_json(fields)
        case name:
            return KINDS[name](**fields)
