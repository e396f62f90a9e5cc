"""What whoever runs the site has set in the environment. With nothing set, nothing is contacted.

No message quotes a value, which may hold a secret.
"""

import base64
import datetime
import math
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import urllib3

from common.refusal import Refusal

URL = "READROOM_DICOMWEB_URL"
USERNAME = "READROOM_DICOMWEB_USERNAME"
PASSWORD = "READROOM_DICOMWEB_PASSWORD"
TOKEN = "READROOM_DICOMWEB_TOKEN"
TOKEN_FILE = "READROOM_DICOMWEB_TOKEN_FILE"
CA_FILE = "READROOM_DICOMWEB_CA_FILE"
REQUESTS = "READROOM_DICOMWEB_REQUESTS"
RATE = "READROOM_DICOMWEB_RATE"
HOURS = "READROOM_DICOMWEB_HOURS"
TIMEOUT = "READROOM_DICOMWEB_TIMEOUT"
NOT_SET_UP = f"No archive is set up. Whoever runs this site names its DICOMweb address in {URL}."
MAX_REQUESTS = 32
MAX_TIMEOUT_SECONDS = 3600
FROM_TO = re.compile(r"(\d\d?)(?:[:.](\d\d))? *(?:-|\u2013|to) *(\d\d?)(?:[:.](\d\d))?")


@dataclass(frozen=True)
class Hours:
    """A stretch of every day on the site's clock. It may cross midnight."""

    start: datetime.time
    end: datetime.time

    def __str__(self) -> str:
        return f"from {self.start:%H:%M} to {self.end:%H:%M}"

    def include(self, now: datetime.datetime) -> bool:
        if self.start < self.end:
            return self.start <= now.time() < self.end
        return not self.end <= now.time() < self.start

    def next_start(self, now: datetime.datetime) -> datetime.datetime:
        day = now.date() + datetime.timedelta(days=now.time() >= self.start)
        return datetime.datetime.combine(day, self.start, now.tzinfo)


@dataclass(frozen=True)
class Archive:
    url: str = field(repr=False)
    credentials: str = field(default="", repr=False)  # an Authorization header
    token_file: Path | None = None
    ca_file: Path | None = None
    requests: int = 4  # at once
    rate: float = 200  # requests a second
    hours: Hours | None = None
    timeout: int = 120  # seconds of silence

    @property
    def address(self) -> str:
        """For pages. Some gateways keep a secret in the path."""
        parts = urllib3.util.parse_url(self.url)
        return f"{parts.scheme}://{parts.netloc}"

    def authorization(self) -> str:
        """The file is read for each request, since a token may expire during a long fetch."""
        if self.token_file is None:
            return self.credentials
        try:
            return _bearer(self.token_file.read_text().strip(), TOKEN_FILE)
        except (OSError, ValueError):
            raise Refusal(f"The file that {TOKEN_FILE} names cannot be read.") from None


def is_set_up() -> bool:
    return bool(_setting(URL))


def configured_archive() -> Archive:
    """Raises a Refusal if there is none, or if a setting is wrong."""
    if not is_set_up():
        raise Refusal(NOT_SET_UP)
    url = _url()
    return Archive(
        url._replace(auth=None).url,
        _credentials(url.auth),
        token_file=Path(_setting(TOKEN_FILE)) if _setting(TOKEN_FILE) else None,
        ca_file=Path(_setting(CA_FILE)) if _setting(CA_FILE) else None,
        requests=_whole_number(REQUESTS, Archive.requests, MAX_REQUESTS),
        rate=_rate(),
        hours=_hours(),
        timeout=_whole_number(TIMEOUT, Archive.timeout, MAX_TIMEOUT_SECONDS),
    )


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def _url() -> urllib3.util.Url:
    wrong = Refusal(f"{URL} must look like https://pacs.example.org/dicom-web.")
    try:
        url = urllib3.util.parse_url(_setting(URL).rstrip("/"))
    except ValueError:
        raise wrong from None
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment:
        raise wrong
    return url


def _credentials(in_url: str | None) -> str:
    ways = [in_url, _setting(USERNAME), _setting(TOKEN), _setting(TOKEN_FILE)]
    if sum(map(bool, ways)) > 1:
        raise Refusal(f"Give credentials in one way only: {USERNAME}, {TOKEN} or {TOKEN_FILE}.")
    if _setting(PASSWORD) and not _setting(USERNAME):
        raise Refusal(f"{PASSWORD} is set, so set {USERNAME} too.")
    if in_url:
        username, _, password = in_url.partition(":")
        return _basic(unquote(username), unquote(password))
    if _setting(USERNAME):
        return _basic(_setting(USERNAME), os.environ.get(PASSWORD, ""))
    return _bearer(_setting(TOKEN), TOKEN) if _setting(TOKEN) else ""


def _basic(username: str, password: str) -> str:
    return f"Basic {base64.b64encode(os.fsencode(f'{username}:{password}')).decode()}"


def _bearer(token: str, name: str) -> str:
    token = token.removeprefix("Bearer ")
    if not (token and token.isascii() and token.isprintable()):
        raise Refusal(f"{name} must give a token of printable ASCII characters, on one line.")
    return f"Bearer {token}"


def _whole_number(name: str, default: int, most: int) -> int:
    text = _setting(name) or str(default)
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise Refusal(f"{name} must be a whole number from 1 to {most}.")
    return int(text)


def _rate() -> float:
    wrong = Refusal(f"{RATE} must be a number of requests a second, 0.01 or more.")
    try:
        rate = float(_setting(RATE).replace(",", ".") or Archive.rate)
    except ValueError:
        raise wrong from None
    if not 0.01 <= rate < math.inf:
        raise wrong
    return rate


def _hours() -> Hours | None:
    if not _setting(HOURS):
        return None
    wrong = Refusal(f"{HOURS} must be two different times of day, such as 19:00-06:30.")
    if not (match := FROM_TO.fullmatch(_setting(HOURS))):
        raise wrong
    try:
        start, end = (
            datetime.time(0 if hour == "24" else int(hour), int(minute or 0))
            for hour, minute in (match.group(1, 2), match.group(3, 4))
        )
    except ValueError:
        raise wrong from None
    if start == end:
        raise wrong
    return Hours(start, end)
