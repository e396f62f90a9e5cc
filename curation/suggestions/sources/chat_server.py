"""Talking to a server of the OpenAI-compatible API, such as vLLM, Ollama or llama.cpp.

No error quotes what the server sent, since that may repeat a report's text or the key.
"""

import contextlib
import threading
from typing import Any, NamedTuple

import urllib3
from pydantic import BaseModel, Field, ValidationError

from common.refusal import Refusal
from curation.suggestions.sources.configuration import KEY, NAME, URL, LanguageModel

# The waits before the second and later attempts, unless the server asks for a longer one.
WAITS_SECONDS = (1.0, 4.0, 15.0, 30.0, 60.0)
LONGEST_WAIT_SECONDS = 600
MAX_REPLY_BYTES = 2**20
MAX_ANSWER_TOKENS = 1000
PASSING_STATUSES = (408, 409, 425, 429)


class NoReply(Exception):
    """The server gave no answer for this sentence. The message says why."""


class _TryAgain(Exception):
    def __init__(self, cause: str, after_seconds: float = 0) -> None:
        self.cause = cause
        self.after_seconds = after_seconds


class Reply(NamedTuple):
    content: str
    tokens_sent: int
    tokens_received: int


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class ChatServer:
    """Several threads may ask at once. Closing it ends their waits."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._closed = threading.Event()
        headers = {"Authorization": f"Bearer {model.key}"} if model.key else {}
        # Neither a proxy nor a redirect is followed, so text goes only where the page says.
        self._pool = urllib3.PoolManager(
            maxsize=model.requests, headers=headers, timeout=model.timeout, retries=False
        )

    def close(self) -> None:
        self._closed.set()
        self._pool.clear()

    def complete(self, messages: list[dict[str, str]], schema: dict[str, Any]) -> Reply:
        """Raises NoReply, or a Refusal if no other sentence would fare better."""
        request = {
            "model": self._model.name,
            "messages": messages,
            "temperature": 0,
            "max_tokens": MAX_ANSWER_TOKENS,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "tag", "strict": True, "schema": schema},
            },
        }
        waits = iter(WAITS_SECONDS)
        while True:
            try:
                return self._attempt(request)
            except _TryAgain as fault:
                wait = next(waits, None)
                if wait is None or self._closed.wait(max(wait, fault.after_seconds)):
                    raise NoReply(fault.cause) from None

    def _attempt(self, request: dict[str, Any]) -> Reply:
        address = f"{self._model.url}/chat/completions"
        try:
            with self._pool.request(
                "POST", address, json=request, redirect=False, preload_content=False
            ) as response:
                body = response.read(MAX_REPLY_BYTES)
        except urllib3.exceptions.SSLError:
            raise Refusal(
                "No secure connection could be made to the language model's server. If its "
                "certificate is the hospital's own, name that authority's file in SSL_CERT_FILE."
            ) from None
        except urllib3.exceptions.ReadTimeoutError:
            raise _TryAgain("the server took too long") from None
        except urllib3.exceptions.HTTPError:
            raise _TryAgain("the server could not be reached") from None
        _check_status(response)
        try:
            completion = _Completion.model_validate_json(body)
        except ValidationError:
            raise _TryAgain("the reply was no chat completion") from None
        usage = completion.usage or _Usage()
        content = completion.choices[0].message.content or ""
        return Reply(content, usage.prompt_tokens, usage.completion_tokens)


def _check_status(response: urllib3.BaseHTTPResponse) -> None:
    status = response.status
    if status in (401, 403):
        raise Refusal(f"The language model's server refused the key ({status}). Check {KEY}.")
    if status in (404, 405) or 300 <= status < 400:
        raise Refusal(
            f"The language model's server has no such address or model ({status}). "
            f"Check {URL}, which usually ends in /v1, and {NAME}."
        )
    if status in PASSING_STATUSES or status >= 500:
        raise _TryAgain(f"the server answered {status}", _asked_wait(response))
    if status != 200:
        raise NoReply(f"the server answered {status}")


def _asked_wait(response: urllib3.BaseHTTPResponse) -> float:
    with contextlib.suppress(urllib3.exceptions.InvalidHeader):
        return min(urllib3.Retry().get_retry_after(response) or 0, LONGEST_WAIT_SECONDS)
    return 0
