"""Launching a run, and the job that trains it."""

import contextlib
import dataclasses
import uuid
from collections.abc import Iterable
from typing import Any

from django.db import transaction

from accounts.audit import audit
from accounts.models import User
from common.refusal import Refusal
from corpus.links import SPLITS
from corpus.models import Image
from curation.labels.label_policy import INCLUDED
from curation.models import LabelSet
from jobs.claims import Claim
from jobs.dispatch import create_job
from jobs.models import Queue
from jobs.registry import Publish
from ml.errors import TrainingError
from ml.manifest import Manifest
from ml.presets import preset_recipe
from training.child import gpu_names, ml_events
from training.manifests import cache_root, fill_cache, image_paths, training_manifest
from training.models import Run

TRAIN = "train"


def parse_overrides(lines: Iterable[str]) -> dict[str, str]:
    overrides = {}
    for line in filter(None, map(str.strip, lines)):
        key, equals, value = line.partition("=")
        if not equals:
            raise Refusal(f"Write a setting as key=value, not {line!r}.")
        overrides[key.strip()] = value.strip()
    return overrides


@transaction.atomic
def create_run(
    label_set: LabelSet,
    by: User | None,
    preset: str,
    overrides: dict[str, str],
    queue: str = Queue.GPU,
) -> Run:
    """With its job, which the caller sends or runs."""
    dataset = label_set.dataset
    try:
        recipe = preset_recipe(preset).with_settings(overrides)
    except TrainingError as error:
        raise Refusal(str(error)) from None
    for split in ("train", "validation"):
        if not any(label_set.counts[split]["outcomes"][outcome] for outcome in INCLUDED):
            raise Refusal(
                f"Label set {label_set.pk} has no exam in the {split} split. "
                "Tag more, or build a set that trusts suggestions."
            )
    if not Image.objects.filter(exam__dataset=dataset, view=Image.View.FRONTAL).exists():
        raise Refusal("This dataset has no frontal image to train on.")
    job = create_job(TRAIN, dataset, by)
    job.queue = queue
    job.save(update_fields=["queue"])
    settings = dataclasses.asdict(recipe)
    run = dataset.runs.create(
        label_set=label_set, job=job, preset=preset, overrides=overrides, recipe_settings=settings
    )
    audit(by, dataset, "run launched", run=run.pk)
    return run


def train_run(claim: Claim) -> Publish:
    run = Run.objects.get(job=claim.job)
    _take_over_folder(claim, run)
    folder = run.folder
    claim.progress("Listing exams")
    # A resumed run keeps the exams that it began with.
    if not folder.manifest.exists():
        manifest, without_frontal = training_manifest(run.label_set)
        run.exams = {split: len(manifest.labelled(split)) for split in SPLITS}
        run.exams["without_frontal"] = without_frontal
        with claim.writing():
            run.save(update_fields=["exams"])
        folder.write_recipe(run.recipe)
        manifest.save(folder.manifest)
    keys = Manifest.load(folder.manifest).images
    for share in fill_cache(cache_root(), run.recipe, keys, image_paths(run.dataset)):
        claim.progress("Resizing images", share)

    claim.progress("Starting", 0)
    events = ml_events(["train", folder.path, "--cache", cache_root()], len(gpu_names()))
    with contextlib.closing(events):
        for event in events:
            _follow(claim, run, event)

    def publish() -> dict[str, Any]:
        run.summary = run.results["summary"]
        run.save(update_fields=["summary"])
        return {"run": run.pk}

    return publish


def _take_over_folder(claim: Claim, run: Run) -> None:
    """Under a new name, since an earlier attempt's process may wake up and write to the old one."""
    earlier, run.folder_name = run.folder.path, uuid.uuid4()
    with claim.writing():
        run.save(update_fields=["folder_name"])
        if earlier.exists():
            earlier.rename(run.folder.path)


def _follow(claim: Claim, run: Run, event: dict[str, Any]) -> None:
    kind = event.pop("event", "")
    if kind == "step":
        claim.progress(f"Epoch {event['epoch']}", event["share"])
    elif kind == "scoring":
        claim.progress("Scoring exams", event["share"])
    elif kind == "start":
        run.history, run.device = event["history"], event["device"]
        claim.log(f"Training on {run.device} from epoch {len(run.history) + 1}.")
    elif kind == "epoch":
        run.history.append(event)
    if kind in ("start", "epoch"):
        with claim.writing():
            run.save(update_fields=["history", "device"])
    claim.stop_if_lost()


def seconds_left(run: Run) -> float | None:
    """Until the last epoch that the recipe allows. An early stop may come sooner."""
    if not run.history or run.recipe.early_stop:
        return None
    recent = [epoch["seconds"] for epoch in run.history[-5:]]
    return (run.recipe.epochs - len(run.history)) * sum(recent) / len(recent)
