"""Weights and training state as safetensors, so that nothing is ever unpickled."""

import dataclasses
import json
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import safetensors
import safetensors.torch
from torch import GradScaler, Tensor, nn, optim

from ml.files import replacing
from ml.results import Epoch


def save_weights(path: Path, net: nn.Module) -> None:
    _save(path, net.state_dict(), {})


def load_weights(path: Path, net: nn.Module) -> None:
    net.load_state_dict(safetensors.torch.load_file(path))


def save_checkpoint(
    path: Path,
    net: nn.Module,
    optimiser: optim.Optimizer,
    scaler: GradScaler,
    history: Sequence[Epoch],
) -> None:
    tensors = {f"net/{name}": tensor for name, tensor in net.state_dict().items()}
    for number, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": tensor for name, tensor in moments.items()}
    progress = {
        "history": [dataclasses.asdict(epoch) for epoch in history],
        "scaler": scaler.state_dict(),
    }
    _save(path, tensors, {"progress": json.dumps(progress)})


def load_checkpoint(
    path: Path, net: nn.Module, optimiser: optim.Optimizer, scaler: GradScaler
) -> list[Epoch]:
    """Restores all three, and returns the history that was saved with them."""
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    with safetensors.safe_open(path, "pt") as file:
        progress = json.loads(file.metadata()["progress"])
        for key in file.keys():  # noqa: SIM118
            owner, name = key.split("/", 1)
            groups[owner][name] = file.get_tensor(key)
    net.load_state_dict(groups.pop("net"))
    moments = {int(number): state for number, state in groups.items()}
    optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
    # Fused Adam needs its moments in the weights' memory layout, which the file does not keep.
    for weight, state in optimiser.state.items():
        for name in ("exp_avg", "exp_avg_sq"):
            state[name] = weight.detach().clone().copy_(state[name])
    if progress.get("scaler"):  # Empty where the run began on a device without float16.
        scaler.load_state_dict(progress["scaler"])
    return [Epoch.from_json(epoch) for epoch in progress["history"]]


def _save(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as draft, draft.open("wb") as file:
        # Written by Python, so that a full disk raises the usual OSError.
        file.write(safetensors.torch.save(plain, metadata))
        # Or a power cut could leave an empty file in the place of days of training.
        file.flush()
        os.fsync(file.fileno())
