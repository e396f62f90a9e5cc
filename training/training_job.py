"""The job that trains a run."""

import contextlib
import dataclasses

import numpy as np

from corpus.models import Split
from jobs.claims import Claim, ClaimLost
from jobs.registry import Publish
from jobs.results import JobResult
from ml.cache import KEY, Keys, erase_images
from ml.events import Event, Scoring, Started, Stepped
from ml.manifest import Manifest
from ml.results import Epoch
from training.child import ml_events
from training.gpus import gpu_names
from training.manifests import cache_root, fill_cache, image_paths, training_manifest
from training.models import ExamCounts, Run
from training.run_files import delete_if_disowned, move_to_new_folder


class TrainedRun(JobResult):
    run: int


def train_run(claim: Claim) -> Publish:
    with claim.writing():
        run = Run.objects.get(job=claim.job)
        move_to_new_folder(run)
    try:
        _prepare(claim, run)
        events = ml_events(["train", run.folder.path, "--cache", cache_root()], len(gpu_names()))
        with contextlib.closing(events):
            for event in events:
                _follow(claim, run, event)
        summary = run.results.summary
    except Exception:
        # If the run was deleted or taken over meanwhile, what this attempt wrote must not stay.
        delete_if_disowned(run.folder.path)
        raise

    def publish() -> TrainedRun:
        run.summary = dataclasses.asdict(summary)
        run.save(update_fields=["summary"])
        return TrainedRun(run=run.pk)

    return publish


def _prepare(claim: Claim, run: Run) -> None:
    claim.progress("Listing exams")
    # A resumed run keeps the exams that it began with.
    if not run.folder.manifest.exists():
        _list_exams(claim, run)
    keys = Manifest.load(run.folder.manifest).images
    try:
        for share in fill_cache(cache_root(), run.recipe, keys, image_paths(run.dataset)):
            claim.progress("Resizing images", share)
        claim.progress("Starting", 0)
    except ClaimLost:
        _uncache_removed_images(run, keys)
        raise


def _list_exams(claim: Claim, run: Run) -> None:
    manifest, without_frontal = training_manifest(run.label_set)
    counts = ExamCounts(
        train=len(manifest.labelled(Split.TRAIN)),
        validation=len(manifest.labelled(Split.VALIDATION)),
        test=len(manifest.labelled(Split.TEST)),
        without_frontal=without_frontal,
    )
    run.exams = dataclasses.asdict(counts)
    with claim.writing():
        run.save(update_fields=["exams"])
    run.folder.write_recipe(run.recipe)
    manifest.save(run.folder.manifest)


def _uncache_removed_images(run: Run, keys: Keys) -> None:
    """A patient may have been removed while their images were being resized."""
    remaining = np.array([sha256 for sha256, _ in image_paths(run.dataset)], KEY)
    erase_images(cache_root(), np.setdiff1d(keys[keys != b""], remaining))


def _follow(claim: Claim, run: Run, event: Event | None) -> None:
    match event:
        case Stepped():
            claim.progress(f"Epoch {event.epoch}", event.share)
        case Scoring():
            claim.progress("Scoring exams", event.share)
        case Started():
            run.history = [dataclasses.asdict(epoch) for epoch in event.history]
            run.device = event.device
            with claim.writing():
                run.save(update_fields=["history", "device"])
                claim.log(f"Training on {run.device} from epoch {len(run.history) + 1}.")
        case Epoch():
            run.history.append(dataclasses.asdict(event))
            with claim.writing():
                run.save(update_fields=["history"])
    claim.stop_if_lost()


def seconds_left(run: Run) -> float | None:
    """Until the last epoch that the recipe allows. An early stop may come sooner."""
    if not run.history or run.recipe.early_stop:
        return None
    recent = [epoch.seconds for epoch in run.epochs[-5:]]
    return (run.recipe.epochs - len(run.history)) * sum(recent) / len(recent)
