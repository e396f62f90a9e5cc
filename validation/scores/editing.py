"""Correcting what is said of an outside model, and deleting one. Its scores never change."""

import shutil
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import ForeignObjectRel

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of
from validation.scores.findings import Scale
from validation.scores.importing import tidy_name, versions_of
from validation.scores.matching import STATED, set_threshold
from validation.scores.models import Model, ScoreImport
from validation.scores.reading import findings_of

ENTERED_LATE = "entered after the model had been tested here, so it may have been chosen to fit"


def version_of_model(model: Model) -> str:
    return version_of(model.name, model.version, model.notes, model.stored_findings)


@transaction.atomic
def describe_model(
    shown: Model,
    by: User | None,
    *,
    name: str | None = None,
    version: str | None = None,
    notes: str | None = None,
    thresholds: Mapping[str, float | None] | None = None,
    seen: str | None = None,
) -> Model:
    """What is left out stays. `thresholds` is by the key of a model's finding."""
    Dataset.objects.select_for_update(no_key=True).get(pk=shown.dataset_id)
    model = _locked(shown)
    before = version_of_model(model)
    tidy = tidy_name(name or model.name, model.version if version is None else version)
    model.name, model.version = tidy["name"], tidy["version"]
    if notes is not None:
        model.notes = notes.replace("\r\n", "\n")
    findings = {finding.key: finding for finding in findings_of(model)}
    basis = ENTERED_LATE if is_used(model) else STATED
    for key, threshold in (thresholds or {}).items():
        if key not in findings:
            raise Refusal(f"{model} has no finding {key[:80]!r}. It has: {', '.join(findings)}.")
        if findings[key].scale != Scale.YES_NO and threshold != findings[key].threshold:
            set_threshold(findings[key], threshold, basis)
    model.stored_findings = [finding.model_dump(mode="json") for finding in findings.values()]
    if version_of_model(model) == before:
        return model
    require_unchanged(seen, before, "This model")
    for other in versions_of(model.dataset, model.name):
        if other != model and other.version.casefold() == model.version.casefold():
            raise Refusal(f"There is a model {other.full_name} already.")
    model.save()
    stated = {key: finding.threshold for key, finding in findings.items()}
    audit(by, model.dataset, "model described", model=model.pk, thresholds=stated)
    return model


def is_used(model: Model) -> bool:
    """By anything that points to it. Validations and reader studies are in packages above."""
    links: Any = Model._meta.get_fields(include_hidden=True)
    return any(
        link.related_model._base_manager.filter(**{link.field.name: model}).exists()
        for link in links
        if isinstance(link, ForeignObjectRel) and link.related_model is not ScoreImport
    )


@transaction.atomic
def delete_model(shown: Model, by: User | None) -> None:
    model = _locked(shown)
    if is_used(model):
        raise Refusal(f"A validation or a reader study uses {model}, so it cannot be deleted.")
    audit(by, model.dataset, "model deleted", model=model.pk)
    folder = model.folder
    model.delete()
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))


def _locked(shown: Model) -> Model:
    model = Model.objects.select_for_update().filter(pk=shown.pk).first()
    if model is None:
        raise Refusal("This model has been deleted.")
    if not model.is_outside:
        raise Refusal(f"{model} is one of Readroom's own runs. Its page is under Train.")
    return model
