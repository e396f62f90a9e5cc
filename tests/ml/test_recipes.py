import pytest

from ml.errors import TrainingError
from ml.recipes import Recipe


@pytest.mark.parametrize(
    "typed",
    [
        {"epoch": "1"},
        {"epochs": "x"},
        {"epochs": "0"},
        {"head": "gru"},
        {"crop_size": "999"},
        {"zoom": "nan"},
        {"epochs": "9" * 400},
    ],
)
def test_a_bad_setting_is_refused_before_launch(typed):
    with pytest.raises(TrainingError, match=next(iter(typed))):
        Recipe().with_settings(typed)
