from dataclasses import replace

import pytest
import torch

from ml.augment import draw_transforms
from ml.presets import preset_recipe


def test_textrays_patch_covers_299_of_330_pixels_give_or_take_9_percent():
    torch.manual_seed(0)
    transforms = draw_transforms(replace(preset_recipe("textray"), rotation=0), 2000)
    sides = 299 / transforms[:, 1, 1]
    assert (sides.min(), sides.max()) == pytest.approx((330 * 0.91, 330 * 1.09), rel=0.005)
    assert (transforms[:, 1, 1] + transforms[:, 1, 2].abs()).max() <= 1 + 1e-6
    assert (transforms[:, 0, 0] < 0).float().mean() == pytest.approx(0.5, abs=0.04)
