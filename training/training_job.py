"""The job that trains a run."""

import contextlib
import dataclasses
from collections.abc import Generator
from pathlib import Path

from corpus.models import Split
from jobs.claims import Claim, ClaimLost
from jobs.models import Queue
from jobs.registry import Publish
from jobs.results import JobResult
from ml.events import Event, Extracting, Fitting, Scoring, Started, Stepped
from ml.feature_cache import FeatureCache
from ml.manifest import Manifest
from ml.results import Epoch
from ml.sampling import images_in_use
from training.child import ml_events
from training.erasing import erase_unused_images
from training.gpus import NO_GPU, gpu_names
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
        _train(claim, run)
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


def _train(claim: Claim, run: Run) -> None:
    claim.progress("Listing exams")
    # A resumed run keeps the exams that it began with.
    if not run.folder.manifest.exists():
        _list_exams(claim, run)
    manifest = Manifest.load(run.folder.manifest)
    keys, features = manifest.images, None
    if run.recipe.uses_features:
        keys, features = images_in_use(manifest, run.recipe), FeatureCache(cache_root(), run.recipe)
    try:
        for share in fill_cache(cache_root(), run.recipe, keys, image_paths(run.dataset), features):
            claim.progress("Resizing images", share)
        claim.progress("Starting", 0)
        with contextlib.closing(_start_child(claim, run)) as events:
            for event in events:
                _follow(claim, run, event)
    except ClaimLost:
        # A patient may have been removed while their images were being resized or encoded.
        erase_unused_images()
        raise


def _start_child(claim: Claim, run: Run) -> Generator[Event | None, None, None]:
    arguments: list[str | Path] = ["train", run.folder.path, "--cache", cache_root()]
    if claim.job.queue != Queue.GPU:  # The GPUs belong to the run in the training slot.
        return ml_events(arguments, environment=NO_GPU)
    return ml_events(arguments, 1 if run.recipe.uses_features else len(gpu_names()))


def _list_exams(claim: Claim, run: Run) -> None:
    manifest, without_frontal = training_manifest(run.label_set, run.cohort)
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


def _follow(claim: Claim, run: Run, event: Event | None) -> None:
    match event:
        case Stepped():
            claim.progress(f"Epoch {event.epoch}", event.share)
        case Extracting():
            claim.progress("Encoding images", event.done / max(event.total, 1))
        case Fitting():
            claim.progress("Fitting the head", event.share)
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
