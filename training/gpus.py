"""This machine's GPUs, found without importing torch here."""

import json
import os
import shutil
import subprocess
import sys
from typing import NamedTuple

from common.refusal import Refusal
from training.child import SOURCE_FOLDER

VISIBLE = "CUDA_VISIBLE_DEVICES"
NO_GPU = {VISIBLE: ""}  # the environment of a child that must leave them alone
LONGEST_SEARCH_SECONDS = 120


class GpuSearch(NamedTuple):
    gpus: list[str]  # names, in PyTorch's order
    cuda: str | None  # the version that PyTorch was built for
    complaint: str  # PyTorch's last warning, which says why it found none


def search_for_gpus() -> GpuSearch:
    """PyTorch is asked, since nvidia-smi lists cards that are hidden, split or too old to use."""
    try:
        answer = subprocess.run(
            [sys.executable, "-m", "ml.devices"],
            capture_output=True,
            text=True,
            cwd=SOURCE_FOLDER,
            timeout=LONGEST_SEARCH_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Refusal("The GPU's driver does not answer. Restart the machine.") from None
    complaint = answer.stderr.strip()[-600:]
    if answer.returncode:
        raise Refusal(f"PyTorch does not start. Install it again. It says: {complaint}")
    return GpuSearch(**json.loads(answer.stdout.splitlines()[-1]), complaint=complaint)


def has_nvidia_driver() -> bool:
    return shutil.which("nvidia-smi") is not None


def gpu_names() -> list[str]:
    """Those that this machine's children may use. `readroom doctor` says why there are none."""
    if not has_nvidia_driver():  # Asking PyTorch takes seconds.
        return []
    try:
        return search_for_gpus().gpus
    except Refusal:
        return []


def only_gpu(number: int) -> dict[str, str]:
    """The environment of a child that sees just this one of the visible GPUs."""
    visible = os.environ.get(VISIBLE)
    return {VISIBLE: visible.split(",")[number].strip() if visible else str(number)}
