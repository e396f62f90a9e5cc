"""The processes that torchrun starts, one for each GPU. A process on its own is a group of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import distributed, nn

Value = TypeVar("Value")
# The others wait while one downloads weights or writes a checkpoint. NCCL would allow ten minutes.
LONGEST_WAIT = timedelta(hours=1)


@contextmanager
def process_group(device: torch.device) -> Iterator[None]:
    """After an error the group is left as it is: taking it down would wait for the others."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    if device.type == "cuda":
        distributed.init_process_group("nccl", timeout=LONGEST_WAIT, device_id=device)
    else:
        distributed.init_process_group("gloo", timeout=LONGEST_WAIT)
    yield
    distributed.destroy_process_group()


def own_rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def process_count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def gathered(value: Value) -> list[Value]:
    """Every process's value, by rank. All must call it."""
    if process_count() == 1:
        return [value]
    values: list[Any] = [None] * process_count()
    distributed.all_gather_object(values, value)
    return values


def share_buffers(net: nn.Module) -> None:
    """Give all the first process's batch-norm statistics, which are the ones that are saved."""
    if process_count() > 1:
        for buffer in net.buffers():
            shared = buffer.contiguous()
            distributed.broadcast(shared, src=0)
            buffer.copy_(shared)
