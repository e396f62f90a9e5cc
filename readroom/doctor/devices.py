"""Whether this machine trains: on its CPU, on each GPU, and on all of them together."""

import functools
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from common.refusal import Refusal
from readroom.doctor.outcomes import Caution, Check, run_check
from readroom.doctor.trial_run import train_briefly
from training.gpus import NO_GPU, VISIBLE, has_nvidia_driver, only_gpu, search_for_gpus

CPU_ADVICE = "Install the packages of requirements.txt again."
GPU_ADVICE = (
    "If nvidia-smi shows other programs on this GPU, try again without them. Otherwise install a "
    f"build of PyTorch that suits the card and its driver, or leave the card out of {VISIBLE}."
)
TOGETHER_ADVICE = (
    "Each GPU works alone, so they fail to reach each other. In a container, give it 2 GB of "
    "shared memory. Otherwise try NCCL_P2P_DISABLE=1 in the worker's environment, or name just "
    f"one GPU in {VISIBLE}."
)


def device_checks() -> Iterator[Check]:
    yield _trial("Training on the CPU", CPU_ADVICE, NO_GPU)
    gpus: list[str] = []

    def find_gpus() -> str | None:
        gpus.extend(_usable_gpus())
        return f"PyTorch can use: {', '.join(gpus)}." if gpus else None

    yield run_check("GPUs", find_gpus)
    with ThreadPoolExecutor() as pool:
        alone = [
            pool.submit(_trial, f"Training on GPU {number}", GPU_ADVICE, only_gpu(number))
            for number in range(len(gpus))
        ]
        yield from (trial.result() for trial in alone)
    if len(gpus) > 1 and all(trial.result().ok for trial in alone):
        yield _trial("Training on all GPUs together", TOGETHER_ADVICE, {}, len(gpus))


def _usable_gpus() -> list[str]:
    if not has_nvidia_driver():
        return []
    search = search_for_gpus()
    if search.gpus:
        return search.gpus
    if search.cuda is None:
        raise Refusal(
            "This machine has NVIDIA's driver, but its PyTorch was built without CUDA, so runs "
            "would use the CPU. Install a CUDA build of PyTorch."
        )
    visible = os.environ.get(VISIBLE)
    if visible is not None and visible.strip() in ("", "-1"):
        raise Caution(f"{VISIBLE} hides every GPU, so runs use the CPU. Unset it to use them.")
    advice = [
        "This machine has NVIDIA's driver, but PyTorch can use no GPU, so runs would use the CPU.",
        f"nvidia-smi must list a card, and a CUDA version of {search.cuda} or later. If it does "
        "not, update the driver or install PyTorch for an earlier CUDA.",
    ]
    if visible is not None:
        advice.append(f"Check also that {VISIBLE}={visible} names cards that exist, once each.")
    if search.complaint:
        advice.append(f"PyTorch says: {search.complaint}")
    raise Refusal(" ".join(advice))


def _trial(name: str, advice: str, environment: Mapping[str, str], processes: int = 1) -> Check:
    return run_check(name, functools.partial(_train, advice, environment, processes))


def _train(advice: str, environment: Mapping[str, str], processes: int) -> str:
    try:
        device = train_briefly(environment, processes)
    except Refusal as refusal:
        raise Refusal(f"{refusal}\n{advice}") from None
    if environment != NO_GPU and device.endswith("CPU"):
        raise Refusal(f"The run found no GPU, and used the CPU.\n{advice}")
    return f"A small network learned an easy task on: {device}."
