"""Trying a recipe's encoder in a child process, which keeps torch out of this one."""

import contextlib
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from ml.events import Checked
from ml.recipes import Recipe
from ml.run_folder import RunFolder
from training.child import ml_events


def try_encoder(
    recipe: Recipe, with_weights: bool, seconds: float, environment: Mapping[str, str] | None = None
) -> Checked | None:
    """Raises Refusal with what training would fail on.

    None if it had found no fault after `seconds`, as when it is downloading large weights.
    """
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as name:
        RunFolder(Path(name)).write_recipe(recipe)
        arguments = ["check", name, *(["--weights"] if with_weights else [])]
        with contextlib.closing(ml_events(arguments, environment=environment)) as events:
            for event in events:
                if isinstance(event, Checked):
                    return event
                if time.monotonic() > deadline:
                    break
    return None
