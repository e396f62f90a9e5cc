"""Every request to the archive passes through here: its address, credentials, pace and retries.

No error quotes an address that was asked for or what the archive sent, which name patients.
"""

import contextlib
import email.message
import io
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from catalog.fetching.configuration import CA_FILE, TOKEN, URL, USERNAME, Archive
from catalog.fetching.pacing import Pace
from common.refusal import Refusal
from corpus.formats.limits import MAX_IMAGE_BYTES

# The waits before the second and later attempts. A busy archive may ask for longer ones.
BUSY_WAITS_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
FAULT_WAITS_SECONDS = (1.0, 3.0)
LONGEST_WAIT_SECONDS = 3600
CONNECT_SECONDS = 10
MAX_SEARCH_BYTES = 16 * 2**20
CHUNK_BYTES = 2**20
BUSY = (429, 503)
PASSING = (408, 500, 502, 504)
DEFAULT_PORTS = {"http": 80, "https": 443}
BROKEN_OFF = "the archive's answer broke off"
ELSEWHERE = "the archive redirects to another host, where Readroom does not follow"


class Fault(Exception):
    """The archive failed on one request. The message says how, and another day it may not."""


class Incomplete(Fault):
    """The archive works, but one study cannot be had whole."""


class _Passing(Fault):
    pass


class _Busy(Fault):
    def __init__(self, response: requests.Response) -> None:
        super().__init__(f"the archive was too busy ({response.status_code})")
        self.asked_seconds = 0.0
        with contextlib.suppress(urllib3.exceptions.InvalidHeader):
            asked = urllib3.Retry().get_retry_after(response.raw) or 0
            self.asked_seconds = min(asked, LONGEST_WAIT_SECONDS)


class _Received(io.BytesIO):
    def stream(self, *_: Any, **__: Any) -> Iterator[bytes]:
        """In one piece. requests would cut it into thousands, only to join them again."""
        yield self.getvalue()


class Transport(HTTPAdapter):
    """For one thread. It raises a Fault, or a Refusal if no other request would fare better."""

    def __init__(self, archive: Archive, pace: Pace, retries: bool = True) -> None:
        super().__init__()
        self._archive = archive
        self._pace = pace
        self._retries = retries
        # dicomweb-client does not hand on these two of the last answer.
        self.status = 0
        self.warning = ""

    def session(self) -> requests.Session:
        session = requests.Session()
        session.trust_env = False  # no proxy and no .netrc: requests go where the page says
        session.max_redirects = 3
        for scheme in DEFAULT_PORTS:
            session.mount(f"{scheme}://", self)
        return session

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> requests.Response:
        """Each redirect comes through here too."""
        if _origin(request.url or "") != _origin(self._archive.url):
            raise Fault(ELSEWHERE)
        request.headers.pop("Host", None)  # dicomweb-client's lacks the port
        if _is_search(request):
            request.url = _plainly_escaped(request.url or "")
        busy_waits = iter(BUSY_WAITS_SECONDS if self._retries else ())
        fault_waits = iter(FAULT_WAITS_SECONDS if self._retries else ())
        while True:
            self._pace.wait_for_turn()
            try:
                return self._attempt(request)
            except _Busy as busy:
                seconds = next(busy_waits, None)
                self._pace.back_off(max(seconds or 0, busy.asked_seconds))
                if seconds is None:
                    raise
            except _Passing:
                if (seconds := next(fault_waits, None)) is None:
                    raise
                self._pace.wait(seconds)

    def _attempt(self, request: requests.PreparedRequest) -> requests.Response:
        response = self._ask(request)
        with response:
            self.status, self.warning = response.status_code, response.headers.get("Warning", "")
            if self.status == 401:
                raise Refusal(
                    f"The archive did not accept the credentials (401). Check {USERNAME} and its "
                    f"password, or {TOKEN}."
                )
            if self.status in BUSY:
                raise _Busy(response)
            if self.status in PASSING:
                raise _Passing(f"the archive failed with the error {self.status}")
            most_bytes = MAX_SEARCH_BYTES if _is_search(request) else MAX_IMAGE_BYTES
            body = self._body(response, most_bytes)
        # Read here, so that an answer which breaks off is asked for again.
        response.raw = _Received(body)
        self._pace.recover()
        return response

    def _ask(self, request: requests.PreparedRequest) -> requests.Response:
        archive = self._archive
        if authorization := archive.authorization():
            request.headers["Authorization"] = authorization
        timeout = min(CONNECT_SECONDS, archive.timeout), archive.timeout
        if archive.ca_file and not archive.ca_file.exists():
            raise Refusal(f"The file that {CA_FILE} names does not exist.")
        authorities = str(archive.ca_file) if archive.ca_file else True
        try:
            return super().send(request, stream=True, timeout=timeout, verify=authorities)
        except requests.exceptions.SSLError:
            raise Refusal(
                "No secure connection could be made to the archive. If its certificate is the "
                f"hospital's own, name that authority's file in {CA_FILE}. The certificate must "
                f"be for the host in {URL}."
            ) from None
        except requests.exceptions.ReadTimeout:
            raise _Passing("the archive took too long to answer") from None
        except requests.RequestException:
            raise _Passing("the archive could not be reached") from None

    def _body(self, response: requests.Response, most_bytes: int) -> bytes:
        chunks, size = [], 0
        try:
            for chunk in response.raw.stream(CHUNK_BYTES, decode_content=True):
                self._pace.raise_if_stopped()
                chunks.append(chunk)
                size += len(chunk)
                if size > most_bytes:
                    limit = f"{most_bytes // 2**20} MiB"
                    raise Incomplete(f"the archive's answer is over {limit}, the limit")
        except urllib3.exceptions.HTTPError:
            raise _Passing(BROKEN_OFF) from None
        body = b"".join(chunks)
        if body and response.ok and not _is_whole(body, response.headers.get("Content-Type", "")):
            raise _Passing(BROKEN_OFF)
        return body


def _is_search(request: requests.PreparedRequest) -> bool:
    return "json" in request.headers["Accept"]


def _plainly_escaped(url: str) -> str:
    """In RFC 3986 a plus is no space, and a slash needs no escape. Orthanc 1.10 decodes none."""
    parts = urlsplit(url)
    query = urlencode(parse_qsl(parts.query, keep_blank_values=True), safe="/:@", quote_via=quote)
    return parts._replace(query=query).geturl()


def _is_whole(body: bytes, content_type: str) -> bool:
    """A gateway may pass on half of a multipart answer as if it were all."""
    header = email.message.Message()
    header["Content-Type"] = content_type
    boundary = header.get_boundary()
    return boundary is None or f"--{boundary}--".encode() in body[-4096:]


def _origin(url: str) -> tuple[str | None, str | None, int | None]:
    parts = urllib3.util.parse_url(url)
    return parts.scheme, parts.host, parts.port or DEFAULT_PORTS.get(parts.scheme or "")
