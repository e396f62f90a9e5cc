"""What whoever runs the site has set in the environment. With nothing set, nothing is contacted."""

import math
import os
from dataclasses import dataclass, field

import urllib3

from common.refusal import Refusal

ENCODER = "READROOM_SENTENCE_ENCODER"
URL = "READROOM_LANGUAGE_MODEL_URL"
NAME = "READROOM_LANGUAGE_MODEL_NAME"
KEY = "READROOM_LANGUAGE_MODEL_KEY"
REQUESTS = "READROOM_LANGUAGE_MODEL_REQUESTS"
TIMEOUT = "READROOM_LANGUAGE_MODEL_TIMEOUT"
PRICE = "READROOM_LANGUAGE_MODEL_PRICE"
MAX_REQUESTS = 64
MAX_TIMEOUT_SECONDS = 3600


@dataclass(frozen=True)
class LanguageModel:
    url: str
    name: str
    key: str = field(default="", repr=False)
    requests: int = 4  # at once
    timeout: int = 120  # seconds
    prices: tuple[float, float] | None = None  # of a million tokens sent, and of a million received

    @property
    def address(self) -> str:
        """Where text goes, for pages. Some gateways keep a secret in the path."""
        parts = urllib3.util.parse_url(self.url)
        return f"{parts.scheme}://{parts.netloc}"


def sentence_encoder() -> str:
    """A folder's absolute path, a name on the model hub, or nothing."""
    return _setting(ENCODER)


def language_model() -> LanguageModel | None:
    """Raises a Refusal for a wrong setting. It never quotes a value, which may hold a secret."""
    url = _setting(URL).rstrip("/")
    if not url:
        return None
    _check_url(url)
    if not _setting(NAME):
        raise Refusal(f"Set {NAME} to the name by which the server knows the model.")
    key = _setting(KEY)
    if not (key.isascii() and key.isprintable()):
        raise Refusal(f"{KEY} may hold only printable ASCII characters.")
    return LanguageModel(
        url,
        _setting(NAME),
        key,
        requests=_whole_number(REQUESTS, LanguageModel.requests, MAX_REQUESTS),
        timeout=_whole_number(TIMEOUT, LanguageModel.timeout, MAX_TIMEOUT_SECONDS),
        prices=_prices(),
    )


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def _check_url(url: str) -> None:
    wrong = Refusal(f"{URL} must look like http://localhost:8080/v1. A key belongs in {KEY}.")
    try:
        parts = urllib3.util.parse_url(url)
    except ValueError:
        raise wrong from None
    has_extras = parts.auth or parts.query or parts.fragment
    if parts.scheme not in ("http", "https") or not parts.host or has_extras:
        raise wrong


def _whole_number(name: str, default: int, most: int) -> int:
    text = _setting(name) or str(default)
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise Refusal(f"{name} must be a whole number from 1 to {most}.")
    return int(text)


def _prices() -> tuple[float, float] | None:
    if not _setting(PRICE):
        return None
    wrong = Refusal(f"{PRICE} must be two numbers, such as 0.15,0.60.")
    try:
        sent, received = map(float, _setting(PRICE).split(","))
    except ValueError:
        raise wrong from None
    if not (0 <= sent < math.inf and 0 <= received < math.inf):
        raise wrong
    return sent, received
