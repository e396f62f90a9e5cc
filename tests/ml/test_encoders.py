import pytest

from ml.encoders import check_encoder
from ml.errors import TrainingError
from ml.recipes import Recipe


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"encoder": "resnet19"}, "no encoder named"),
        ({"encoder": "resnet18.nonsense"}, "could not be loaded"),
        ({"encoder": "resnet18.nonsense", "weights": "pretrained"}, "no pretrained weights"),
        ({"encoder": "vit_tiny_patch16_224", "crop_size": 128}, "cannot take a crop_size"),
        ({"encoder": "test_vit", "image_size": 160, "crop_size": 160}, "no feature maps"),
        ({"encoder": "test_resnet", "weights": "missing.safetensors"}, "has no file"),
    ],
)
def test_an_encoder_that_cannot_be_used_is_refused_with_the_cause(settings, cause):
    with pytest.raises(TrainingError, match=cause):
        check_encoder(Recipe(**settings), with_weights=True)


def test_weights_that_another_machine_will_load_are_not_looked_for():
    check_encoder(Recipe(encoder="test_resnet", weights="there.safetensors"), with_weights=False)
