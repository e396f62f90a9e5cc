"""Running the sentence encoder as a child process, so that a worker never holds its memory."""

import base64
import contextlib
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import ml
from common.refusal import Refusal
from curation.suggestions.sources.configuration import ENCODER

Vectors = NDArray[np.float16]
# Far more than the encoder reads. A page of text in one sentence would only slow it.
MAX_CHARACTERS = 2000


class EncoderProcess:
    """The child starts at the first text, and ends by itself if its parent is killed."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._child: subprocess.Popen[str] | None = None

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each of one or more texts."""
        if self._child is None:
            self._child = subprocess.Popen(
                [sys.executable, "-m", "ml.sentence_encoder", "--", self._name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # A library's error may quote a sentence.
                text=True,
                cwd=Path(ml.__file__).parent.parent,
            )
        assert self._child.stdin and self._child.stdout
        with contextlib.suppress(BrokenPipeError):  # Its last line says why it ended.
            shortened = [text[:MAX_CHARACTERS] for text in texts]
            print(json.dumps(shortened), file=self._child.stdin, flush=True)
        line = self._child.stdout.readline()
        if not line.endswith("\n"):
            raise Refusal("The sentence encoder stopped, as happens when memory runs out.")
        answer = json.loads(line)
        if "error" in answer:
            raise Refusal(
                f"The sentence encoder could not be loaded. Check {ENCODER}. {answer['error']}"
            )
        vectors = np.frombuffer(base64.b64decode(answer["vectors"]), np.float16)
        return vectors.reshape(len(texts), -1)

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child.communicate()
            self._child = None
