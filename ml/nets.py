"""Views, encoder and head put together."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ml.encoder_specs import EncoderSpec
from ml.encoders import build_encoder
from ml.heads import IndependentHead, LstmHead
from ml.manifest import Manifest
from ml.recipes import Recipe


class Net(nn.Module):
    def __init__(
        self,
        recipe: Recipe,
        order: Sequence[int],
        initialise: bool = True,
        spec: EncoderSpec | None = None,
    ) -> None:
        """`order` lists the findings' columns as an LSTM head decodes them."""
        super().__init__()
        built = [build_encoder(recipe, initialise, spec) for _ in range(recipe.view_count)]
        self.encoders = nn.ModuleList(encoder for encoder, _ in built)
        features = sum(maps for _, maps in built)
        self.head: IndependentHead | LstmHead = (
            LstmHead(features, order, recipe)
            if recipe.head == "lstm"
            else IndependentHead(features, len(order))
        )

    @property
    def spec(self) -> EncoderSpec | None:
        return getattr(self.encoders[0], "spec", None)

    def forward(self, images: Tensor, labels: Tensor) -> Tensor:
        return self.head(pooled(self.maps(images)), labels)

    def maps(self, images: Tensor) -> list[Tensor]:
        """Each view's feature maps, from exams x views x side x side."""
        return [
            encoder(images[:, view, None].contiguous(memory_format=torch.channels_last))
            for view, encoder in enumerate(self.encoders)
        ]

    def placed(self, device: torch.device) -> "Net":
        return self.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def pooled(maps: list[Tensor]) -> Tensor:
    return torch.cat([view.float().mean(dim=(2, 3)) for view in maps], dim=1)


def decoding_order(manifest: Manifest, recipe: Recipe) -> list[int]:
    counts = (manifest.labels[manifest.labelled("train")] == 1).sum(axis=0)
    keys = {
        "rare-first": counts,
        "common-first": -counts,
        "alphabetical": np.char.lower(manifest.findings),
    }
    return np.argsort(keys[recipe.label_order], kind="stable").tolist()


def start_at_prevalence(net: Net, manifest: Manifest) -> None:
    """A short run would otherwise spend its first epochs learning that findings are rare."""
    labels = manifest.labels[manifest.labelled("train")]
    log_odds = np.log(((labels == 1).sum(axis=0) + 0.5) / ((labels == 0).sum(axis=0) + 0.5))
    net.head.start_at(torch.from_numpy(log_odds))
