"""Where a process computes, and how precisely. `python -m ml.devices` lists the usable GPUs."""

import json
import os

import torch

FIRST_WITH_FLOAT16 = 7  # compute capabilities whose tensor cores have each type
FIRST_WITH_BFLOAT16 = 8


def best_device() -> torch.device:
    """Under torchrun, each process has the GPU of its own number among the visible ones."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    torch.cuda.set_device(device)
    return device


def training_type(device: torch.device) -> torch.dtype:
    """The fastest type that all visible GPUs have.

    They must agree, since float16's gradients are scaled up and the others' are not.
    """
    if device.type != "cuda":
        return torch.float32
    oldest = min(torch.cuda.get_device_capability(n)[0] for n in range(torch.cuda.device_count()))
    if oldest >= FIRST_WITH_BFLOAT16:
        return torch.bfloat16
    return torch.float16 if oldest >= FIRST_WITH_FLOAT16 else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    """For scoring: bfloat16 where there is some. Never float16, whose overflow would be a score."""
    enabled = training_type(device) == torch.bfloat16
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


def usable_gpus() -> list[str]:
    if not torch.cuda.is_available():
        return []
    torch.cuda.init()  # Before this, the count is the driver's and not CUDA's own.
    return [torch.cuda.get_device_name(n) for n in range(torch.cuda.device_count())]


if __name__ == "__main__":
    print(json.dumps({"gpus": usable_gpus(), "cuda": torch.version.cuda}))
