import zlib

import numpy as np
import pytest

from curation.suggestions.sources import chat_server
from curation.suggestions.sources.encoder_process import EncoderProcess
from tests.language_models import stand_in


@pytest.fixture
def server(monkeypatch):
    """The site's language model, asked one sentence at a time."""
    monkeypatch.setattr(chat_server, "WAITS_SECONDS", (0,))
    with stand_in() as running:
        settings = {"URL": running.url, "NAME": "small", "KEY": "k3y-of-ours", "REQUESTS": "1"}
        for name, value in settings.items():
            monkeypatch.setenv(f"READROOM_LANGUAGE_MODEL_{name}", value)
        yield running


@pytest.fixture
def encoded(monkeypatch):
    """The texts given to an encoder whose vectors are noise. The pure tests use a real one."""
    seen = []

    def encode(_, texts):
        seen.extend(texts)
        noise = [np.random.default_rng(zlib.crc32(text.encode())).random(8) for text in texts]
        return np.array(noise, np.float16) / 100

    monkeypatch.setattr(EncoderProcess, "encode", encode)
    monkeypatch.setenv("READROOM_SENTENCE_ENCODER", "/models/noise")
    return seen
