"""One exam's probabilities and class-activation maps, made on demand and kept with their job."""

from typing import Any

import numpy as np
from django.shortcuts import get_object_or_404
from pydantic import BaseModel

from accounts.models import User
from common.refusal import Refusal
from corpus.embargoes import visible_exams
from corpus.images import VIEWS, first_images
from corpus.models import Exam, Image
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish
from jobs.results import JobResult
from training.blinding import model_is_visible, require_visible_model
from training.models import Run
from training.scoring import run_of_job, score_images

EXPLAIN = "heat-maps"
Maps = list[list[list[float]]]  # views x height x width


class FindingHeat(BaseModel):
    name: str
    probability: float
    heat: Maps


class HeatMaps(JobResult):
    findings: list[FindingHeat]  # the likeliest first


def exam_to_explain(run: Run, exam_id: int, by: User) -> Exam:
    require_visible_model(by, run.dataset)
    return get_object_or_404(visible_exams(by, run.dataset), pk=exam_id)


def heat_map_job(run: Run, exam: Exam, by: User, *, after_failure: bool = False) -> Job | None:
    """The job that has drawn these maps, or else a new one. None without a frontal image.

    A job that failed or was cancelled is replaced only with `after_failure`.
    """
    images = first_images(Exam.objects.filter(pk=exam.pk)).get(exam.pk, {})
    if Image.View.FRONTAL not in images:
        return None
    params: dict[str, Any] = {
        "run_id": run.pk,
        "exam_id": exam.pk,
        "image_ids": [images[view].pk for view in VIEWS if view in images],
    }
    earlier = run.dataset.jobs.filter(kind=EXPLAIN, params__exam_id=exam.pk)
    if after_failure:
        earlier = earlier.exclude(state__in=Job.UNFINISHED)
    for job in earlier:
        if job.params == params:
            return job
    return send(create_job(EXPLAIN, run.dataset, by, **params))


def shows_visible_heat_maps(job: Job, user: User) -> bool:
    """Whether the job's result is one that the heat-map page would show this user."""
    if job.kind != EXPLAIN or not model_is_visible(user, job.dataset):
        return False
    return visible_exams(user, job.dataset).filter(pk=job.params["exam_id"]).exists()


def explain_exam(claim: Claim, run_id: int, exam_id: int, image_ids: list[int]) -> Publish:
    run = run_of_job(run_id)
    images = {image.view: image for image in Image.objects.filter(pk__in=image_ids, exam=exam_id)}
    if Image.View.FRONTAL not in images:
        raise Refusal("The exam no longer has this frontal image.")
    [probabilities], heat = score_images(run, [images], claim.progress, heat=True)
    assert heat is not None
    # The noise that stands in for a missing lateral has a map too, which means nothing.
    findings = [
        FindingHeat(name=name, probability=float(probability), heat=shown_heat(maps[: len(images)]))
        for name, probability, maps in zip(run.finding_names, probabilities, heat[0], strict=True)
    ]
    findings.sort(key=lambda finding: finding.probability, reverse=True)
    return lambda: HeatMaps(findings=findings)


def shown_heat(maps: np.ndarray, strength: float = 1) -> Maps:
    """From 0 to `strength` over both views: how far above average each place scores."""
    above = np.maximum(maps - maps.mean(axis=(1, 2), keepdims=True), 0).astype(float)
    return (strength * above / (above.max() or 1)).round(2).tolist()
