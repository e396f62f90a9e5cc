"""16-bit products, where the hardware has them."""

import torch

from ml.devices import mixed_precision


def fast_products(device: torch.device) -> torch.autocast:
    """A processor with bfloat16 instructions is several times faster with them."""
    if device.type == "cuda":
        return mixed_precision(device)
    has_them = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast("cpu", torch.bfloat16, enabled=has_them)
