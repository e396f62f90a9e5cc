import shutil
import threading
import time

import pytest

from common.refusal import Refusal
from curation.suggestions.sources import chat_server
from curation.suggestions.sources.chat_server import MAX_ANSWER_TOKENS, ChatServer, NoReply
from curation.suggestions.sources.configuration import LanguageModel
from curation.suggestions.sources.interface import FindingInWords
from curation.suggestions.sources.prompt import BadAnswer, Prompt
from tests.language_models import Response, completion, llama_server, stand_in

PROMPT = Prompt([FindingInWords("pneumothorax", "pneumothorax", "Air in the pleural space.")])
TEXT = "No pneumothorax."


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(chat_server, "WAITS_SECONDS", (0, 0))
    with stand_in() as running:
        yield running


def ask(url, **options):
    client = ChatServer(LanguageModel(url, "small", **options))
    return client.complete(PROMPT.messages(TEXT, []), PROMPT.schema)


def in_turn(server, *responses):
    remaining = iter(responses)
    server.answer = lambda sentence: next(remaining)


def test_the_request_has_the_model_the_key_and_the_schema(server):
    in_turn(server, completion("fine"))
    assert ask(server.url, key="k3y") == ("fine", 100, 10)
    [request] = server.requests
    assert (request["model"], request["temperature"]) == ("small", 0)
    assert request["response_format"]["json_schema"]["schema"] == PROMPT.schema
    assert server.headers[0]["Authorization"] == "Bearer k3y"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Response(status=429, headers=[("Retry-After", "whenever")]), "answered 429"),
        (Response(TEXT, 503), "answered 503"),
        (Response("<html>Sign in</html>"), "no chat completion"),
        (Response('{"choices": []}'), "no chat completion"),
        (Response("{", headers=[("Content-Length", "99")]), "could not be reached|no chat"),
        (Response(" " * 2**21 + completion("late").body), "no chat completion"),
    ],
    ids=range(6),
)
def test_a_passing_fault_is_outlasted_and_a_lasting_one_is_named(server, fault, cause):
    in_turn(server, fault, fault, completion("fine"), fault, fault, fault)
    assert ask(server.url).content == "fine"
    with pytest.raises(NoReply, match=cause) as failure:
        ask(server.url)
    assert TEXT not in str(failure.value)


def test_a_timeout_is_tried_again(server):
    in_turn(server, completion("late")._replace(delay=30), completion("fine"))
    assert ask(server.url, timeout=2).content == "fine"


def test_it_waits_as_long_as_the_server_asks(server):
    in_turn(server, Response(status=429, headers=[("Retry-After", "1")]), completion("fine"))
    began = time.monotonic()
    assert ask(server.url).content == "fine"
    assert time.monotonic() - began >= 1


def test_closing_ends_a_wait(server):
    in_turn(server, Response(status=429, headers=[("Retry-After", "500")]))
    client = ChatServer(LanguageModel(server.url, "small"))
    threading.Timer(0.2, client.close).start()
    with pytest.raises(NoReply):
        client.complete(PROMPT.messages(TEXT, []), PROMPT.schema)


@pytest.mark.parametrize(("status", "setting"), [(401, "_KEY"), (404, "_NAME"), (307, "_URL")])
def test_a_wrong_setting_stops_at_once_and_no_redirect_is_followed(server, status, setting):
    with stand_in() as elsewhere:
        in_turn(server, Response("k3y is wrong", status, [("Location", elsewhere.url)]))
        with pytest.raises(Refusal, match=setting) as refusal:
            ask(server.url, key="k3y")
    assert "k3y" not in str(refusal.value)
    assert (len(server.asked), elsewhere.asked) == (1, [])


def test_llama_cpp_takes_the_request_and_keeps_to_the_schema(tmp_path):
    """The model is too small to be right, so only the protocol is tested."""
    if not shutil.which("llama-server"):
        pytest.skip("llama-server is not on PATH")
    with llama_server(tmp_path, key="k3y") as url:
        reply = ask(url, key="k3y", timeout=600)
        with pytest.raises(Refusal, match="refused the key"):
            ask(url, key="other")
    assert reply.tokens_sent > 200 and reply.tokens_received > 0
    assert reply.content.lstrip().startswith("{") and '"kind"' in reply.content
    try:
        PROMPT.read_answer(TEXT, reply.content)
    except BadAnswer as fault:
        # So small a model can ramble until it is cut off.
        was_cut_off = reply.tokens_received >= MAX_ANSWER_TOKENS
        assert was_cut_off or "quote" in str(fault) or "contradicted" in str(fault)
