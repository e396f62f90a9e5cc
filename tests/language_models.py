"""Servers of the OpenAI-compatible API on loopback: a stand-in with faults, and a real one."""

import contextlib
import json
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import urllib3

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Response(NamedTuple):
    body: str = ""
    status: int = 200
    headers: tuple = ()
    delay: float = 0


def completion(content):
    if not isinstance(content, str | None):
        content = json.dumps(content)
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return Response(json.dumps({"choices": [{"message": {"content": content}}], "usage": usage}))


def positive(finding, quote, certainty="present"):
    found = {"quote": quote, "finding": finding, "certainty": certainty}
    return {"findings": [found], "kind": "positive", "quote": quote}


def without_findings(kind, quote):
    return {"findings": [], "kind": kind, "quote": quote}


class StandIn(ThreadingHTTPServer):
    """`answer` turns a sentence into a Response. By default every sentence is neutral."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = lambda sentence: completion(without_findings("neutral", sentence))
        self.requests = []
        self.headers = []
        self.asked = []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        sentence = json.loads(request["messages"][-1]["content"])["sentence"]
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        self.server.asked.append(sentence)
        response = self.server.answer(sentence)
        time.sleep(response.delay)
        with contextlib.suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in response.headers:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.body.encode())

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def stand_in():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def llama_server(folder, key):
    """llama.cpp with SmolLM2. Gives its address."""
    weights = folder / "small.gguf"
    _write_gguf(weights)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["llama-server", "--model", weights, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--api-key", key, "--ctx-size", "4096", "--parallel", "1", "--threads", "1"]
    log = folder / "llama.log"
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as server:
        try:
            while not _is_ready(port):
                assert server.poll() is None, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_ready(port):
    with contextlib.suppress(urllib3.exceptions.HTTPError):
        health = urllib3.request("GET", f"http://127.0.0.1:{port}/health", retries=False, timeout=5)
        return health.status == 200
    return False


def _write_gguf(path):
    """The publisher's safetensors in llama.cpp's format. Its own converter is not packaged."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    wanted = ["config.json", "tokenizer*.json", "model.safetensors"]
    folder = Path(snapshot_download(SMALL_MODEL, allow_patterns=wanted))
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in load_file(folder / "model.safetensors").items():
        values = tensor.float().numpy()
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp rotates neighbouring rows of a head, and transformers its two halves.
            halves = values.reshape(-1, 2, head_size // 2, values.shape[1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        own_name = names.get_name(name, try_suffixes=[".weight"])
        if values.ndim == 1:
            writer.add_tensor(own_name, values)
        else:
            eight_bits = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(own_name, gguf.quantize(values, eight_bits), raw_dtype=eight_bits)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
