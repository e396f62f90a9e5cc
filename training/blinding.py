"""What a reader of an open study may see of a run.

A model is shaped by the training split and by the validation split, which chooses its epoch and
calibrates it. So its curves and its every probability tell of both. Test results tell of all three.
"""

from accounts.models import Dataset, User
from corpus.embargoes import require_visible, withheld_splits
from corpus.models import Split

SHAPING_SPLITS = (Split.TRAIN.value, Split.VALIDATION.value)


def model_is_visible(user: User, dataset: Dataset) -> bool:
    return withheld_splits(user, dataset).isdisjoint(SHAPING_SPLITS)


def require_visible_model(user: User, dataset: Dataset) -> None:
    require_visible(user, dataset, *SHAPING_SPLITS)
