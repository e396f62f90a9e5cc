"""Finding a dataset's models."""

import re
from typing import Any

from django import forms
from django.db.models import QuerySet

from accounts.models import Dataset
from common.refusal import Refusal
from jobs.models import Job
from training.models import Run
from validation.scores.models import Model

RUN = re.compile(r"run[ :_-]?(\d{1,18})", re.IGNORECASE)
NAMES_SHOWN = 10


def model_of_run(run: Run) -> Model:
    """A run knows nothing of this package, so its row is made when it is first asked for."""
    if not run.is_finished:
        raise Refusal(f"{run} has not finished training.")
    defaults = {"dataset_id": run.dataset_id, "name": str(run)}
    return Model.objects.get_or_create(run=run, defaults=defaults)[0]


def models_of(dataset: Dataset) -> QuerySet[Model]:
    """Its outside models and finished runs, the newest first."""
    for run in dataset.runs.filter(job__state=Job.State.DONE, model=None).order_by("pk"):
        model_of_run(run)
    return dataset.models.select_related("run")


def find_model(dataset: Dataset, name_or_id: str | int) -> Model:
    """By its name and version, its name (the newest version), "run 3", or its id."""
    wanted = " ".join(str(name_or_id).split())
    models = list(models_of(dataset))
    run = RUN.fullmatch(wanted)
    for fitting in (
        [model for model in models if isinstance(name_or_id, int) and model.pk == name_or_id],
        [model for model in models if model.name.casefold() == wanted.casefold()],
        [model for model in models if model.full_name.casefold() == wanted.casefold()],
        [model for model in models if run and model.run_id == int(run[1])],
        [model for model in models if str(model.pk) == wanted],
    ):
        if fitting:
            return fitting[0]
    if not models:
        raise Refusal(
            f"{dataset.name} has no model yet. Import one with `readroom scores`, or train one."
        )
    names = [f"run {each.run_id}" if each.run_id else each.full_name for each in models]
    raise Refusal(
        f"{dataset.name} has no model {wanted[:80]!r}. It has: {', '.join(names[:NAMES_SHOWN])}."
    )


class ModelField(forms.ModelChoiceField):
    """Give it the dataset here, or with `offer` once the form has one."""

    def __init__(self, dataset: Dataset | None = None, **options: Any) -> None:
        super().__init__(models_of(dataset) if dataset else Model.objects.none(), **options)

    def offer(self, dataset: Dataset) -> None:
        self.queryset = models_of(dataset)
