"""One exam's probabilities and class-activation maps, made on demand and kept with their job."""

from typing import Any

import numpy as np

from accounts.models import User
from common.refusal import Refusal
from corpus.images import VIEWS, first_images
from corpus.models import Exam, Image
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish
from training.models import Run
from training.scoring import score_images

EXPLAIN = "heat-maps"


def heat_map_job(run: Run, exam: Exam, by: User) -> Job | None:
    """None without a frontal image."""
    images = first_images(Exam.objects.filter(pk=exam.pk)).get(exam.pk, {})
    if Image.View.FRONTAL not in images:
        return None
    params: dict[str, Any] = {"run_id": run.pk, "exam_id": exam.pk}
    params["image_ids"] = [images[view].pk for view in VIEWS if view in images]
    earlier = run.dataset.jobs.filter(kind=EXPLAIN, params__exam_id=exam.pk)
    same = next((job for job in earlier if job.params == params), None)
    return same or send(create_job(EXPLAIN, run.dataset, by, **params))


def explain_exam(claim: Claim, run_id: int, exam_id: int, image_ids: list[int]) -> Publish:
    run = Run.objects.get(pk=run_id)
    images = {image.view: image for image in Image.objects.filter(pk__in=image_ids, exam=exam_id)}
    if Image.View.FRONTAL not in images:
        raise Refusal("The exam no longer has this frontal image.")
    [probabilities], heat = score_images(run, [images], claim.progress, heat=True)
    assert heat is not None
    # The noise that stands in for a missing lateral has a map too, which means nothing.
    findings = [
        {"name": name, "probability": float(probability), "heat": shown_heat(maps[: len(images)])}
        for name, probability, maps in zip(run.finding_names, probabilities, heat[0], strict=True)
    ]
    return lambda: {"findings": sorted(findings, key=lambda each: -each["probability"])}


def shown_heat(maps: np.ndarray, strength: float = 1) -> list[Any]:
    """From 0 to `strength` over both views: how far above average each place scores."""
    above = np.maximum(maps - maps.mean(axis=(1, 2), keepdims=True), 0).astype(float)
    return (strength * above / (above.max() or 1)).round(2).tolist()
