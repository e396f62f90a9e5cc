"""Starting and deleting validations."""

import contextlib
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import ProtectedError, QuerySet

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus.attributes import attribute_names
from curation.cohorts.members import freeze
from curation.cohorts.models import Cohort
from jobs.dispatch import cancel, create_job, send
from jobs.models import Job
from validation.reports.evaluating import EVALUATE
from validation.reports.groupings import MOST_ATTRIBUTES, usual_attributes
from validation.reports.label_references import LABEL_SET
from validation.reports.models import Validation
from validation.reports.references import KINDS, find_reference
from validation.scores.models import Model
from validation.scores.reading import findings_of


def validations_of(dataset: Dataset) -> QuerySet[Validation]:
    """For lists: the results are read only when asked for."""
    related = ("job", "model", "other_model", "cohort")
    return dataset.validations.select_related(*related).defer("stored_results")


@transaction.atomic
def create_validation(
    model: Model,
    by: User | None,
    reference_kind: str,
    reference_id: int,
    cohort: Cohort | None = None,
    other_model: Model | None = None,
    attributes: Sequence[str] | None = None,
) -> Validation:
    """Send its job, or run it in this process. If the same one is under way, that is returned."""
    dataset = lock_dataset(model.dataset)
    source = find_reference(dataset, reference_kind, reference_id)
    if other_model:
        _require_comparable(model, other_model)
    design = {
        "model": model,
        "other_model": other_model,
        "cohort": cohort,
        "reference_kind": reference_kind,
        "reference_id": reference_id,
        "attributes": _checked_attributes(dataset, attributes),
    }
    if same := dataset.validations.filter(**design, job__state__in=Job.ACTIVE).first():
        return same
    if cohort:
        freeze(cohort, by)
    validation = dataset.validations.create(
        **design,
        reference_name=KINDS[reference_kind].name_of(source),
        label_set=source if reference_kind == LABEL_SET else None,
        job=create_job(EVALUATE, dataset, by),
    )
    audit(by, dataset, "validation started", validation=validation.pk)
    return validation


def start_validation(model: Model, by: User | None, **design: Any) -> Validation:
    validation = create_validation(model, by, **design)
    send(validation.job)
    return validation


@transaction.atomic
def delete_validation(validation: Validation, by: User | None) -> None:
    """Its model, cohort and reference stay, so it can be made again."""
    dataset = lock_dataset(validation.dataset)
    if not dataset.validations.filter(pk=validation.pk).exists():
        return
    with contextlib.suppress(Refusal):  # It has ended.
        cancel(validation.job, by)
    audit(by, dataset, "validation deleted", validation=validation.pk)
    file = validation.file
    try:
        validation.delete()
    except ProtectedError:
        raise Refusal("People have reviewed this validation's errors, so it stays.") from None
    transaction.on_commit(lambda: file.unlink(missing_ok=True))


def require_done(validation: Validation) -> None:
    if not validation.is_done:
        raise Refusal(f"{validation} has no results: its job is {validation.job.shown_state}.")


def lock_dataset(dataset: Dataset) -> Dataset:
    return Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)


def _require_comparable(model: Model, other: Model) -> None:
    if other == model:
        raise Refusal("Choose another model to compare with, or none.")
    first, second = ({frozenset(each.keys) for each in findings_of(own)} for own in (model, other))
    if first.isdisjoint(second):
        raise Refusal(f"{model} and {other} have no finding in common.")


def _checked_attributes(dataset: Dataset, wanted: Sequence[str] | None) -> list[str]:
    if wanted is None:
        return usual_attributes(dataset)
    names = {name.casefold(): name for name in attribute_names(dataset)}
    if unknown := [name for name in wanted if name.casefold() not in names]:
        known = f"They have: {', '.join(names.values())}." if names else "They have none."
        raise Refusal(f"This dataset's exams have no attribute {unknown[0][:80]!r}. {known}")
    chosen = list(dict.fromkeys(names[name.casefold()] for name in wanted))
    if len(chosen) > MOST_ATTRIBUTES:
        raise Refusal(f"A validation takes at most {MOST_ATTRIBUTES} attributes.")
    return chosen
