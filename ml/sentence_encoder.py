"""Sentences as vectors, by a pretrained encoder, in a process of its own.

Each line of standard input is a JSON list of texts. Each line of standard output answers one with
`{"vectors": ...}`, which is their unit vectors as float16 in base64, or with `{"error": ...}`.
"""

import argparse
import base64
import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray

MAX_TOKENS = 128
BATCH_SIZE = 32
POOLING_FILE = "1_Pooling/config.json"
# Neither pickled weights nor code are fetched.
FETCHED = ["*.json", "model*.safetensors", "*.model", "vocab.txt", "merges.txt"]
NOT_FETCHED = ["onnx/*", "openvino/*"]


class SentenceEncoder:
    def __init__(self, folder: Path) -> None:
        import torch
        from transformers import AutoModel, AutoTokenizer

        safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        model = AutoModel.from_pretrained(folder, use_safetensors=True, **safely)
        self._model = model.to(self._device).eval()
        self._tokenizer = AutoTokenizer.from_pretrained(folder, **safely)
        self._takes_first_token = False
        if (folder / POOLING_FILE).exists():
            pooling = json.loads((folder / POOLING_FILE).read_text())
            self._takes_first_token = pooling.get("pooling_mode_cls_token", False)

    def encode(self, texts: list[str]) -> NDArray[np.float16]:
        import torch

        vectors = np.empty((len(texts), self._model.config.hidden_size), np.float16)
        # Texts of like length need little padding.
        by_length = sorted(range(len(texts)), key=lambda row: len(texts[row]))
        for rows in chunked(by_length, BATCH_SIZE):
            tokens = self._tokenizer(
                [texts[row] for row in rows],
                padding=True,
                truncation=True,
                max_length=MAX_TOKENS,
                return_tensors="pt",
            ).to(self._device)
            with torch.inference_mode():
                states = self._model(**tokens).last_hidden_state.float()
            if self._takes_first_token:
                pooled = states[:, 0]
            else:
                pooled = (states * tokens["attention_mask"][..., None]).sum(dim=1)
            vectors[rows] = torch.nn.functional.normalize(pooled).cpu().numpy()
        return vectors


def model_folder(name: str) -> Path:
    """`name` is a folder's absolute path, or the name of a model on the Hugging Face hub."""
    from huggingface_hub import snapshot_download

    if not Path(name).is_absolute():
        return Path(snapshot_download(name, allow_patterns=FETCHED, ignore_patterns=NOT_FETCHED))
    if not Path(name).is_dir():
        raise FileNotFoundError(f"{name} is not a folder on the worker's machine.")
    return Path(name)


def main() -> None:
    parser = argparse.ArgumentParser("python -m ml.sentence_encoder", description=__doc__)
    parser.add_argument("model", help="a folder's absolute path, or a name on the hub")
    name = parser.parse_args().model
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # What a library prints must not be taken for an answer.
    answers = sys.stdout
    sys.stdout = sys.stderr
    try:
        encoder = SentenceEncoder(model_folder(name))
    except Exception as error:  # The hub and each kind of model have errors of their own.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        print(json.dumps({"error": cause[:300]}), file=answers, flush=True)
        sys.exit(1)
    for line in sys.stdin:
        vectors = base64.b64encode(encoder.encode(json.loads(line)).tobytes()).decode()
        print(json.dumps({"vectors": vectors}), file=answers, flush=True)


if __name__ == "__main__":
    main()
