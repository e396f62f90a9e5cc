"""A label set's name and notes, and which set is the current one."""

from django.db import transaction

from accounts.audit import audit
from accounts.models import Dataset, User
from common.stale_forms import StaleForm, require_unchanged, version_of
from curation.models import LabelSet
from curation.sentence_states import lock_tagging


def current_label_set(dataset: Dataset) -> LabelSet | None:
    """The one that was marked as current, or else the newest."""
    return dataset.label_sets.order_by("-is_marked_current", "-pk").first()


def version_of_description(label_set: LabelSet) -> str:
    return version_of(label_set.name, label_set.notes)


@transaction.atomic
def describe(label_set: LabelSet, by: User | None, name: str, notes: str, seen: str = "") -> None:
    lock_tagging(label_set.dataset)
    label_set.refresh_from_db(fields=["name", "notes"])
    notes = notes.replace("\r\n", "\n")
    if (label_set.name, label_set.notes) == (name, notes):
        return
    require_unchanged(seen, version_of_description(label_set), "The name or the note")
    label_set.name = name
    label_set.notes = notes
    label_set.save(update_fields=["name", "notes"])
    audit(by, label_set.dataset, "label set described", label_set=label_set.pk)


def marked_id(dataset: Dataset) -> int:
    """0 if none is marked."""
    marked = dataset.label_sets.filter(is_marked_current=True)
    return marked.values_list("pk", flat=True).first() or 0


@transaction.atomic
def mark_current(label_set: LabelSet, by: User | None, marked: bool = True, seen: str = "") -> None:
    """Mark it, or take its mark away. `seen` is the `marked_id` when the page was drawn."""
    dataset = label_set.dataset
    lock_tagging(dataset)
    before = marked_id(dataset)
    label_set.is_marked_current = marked
    if marked == (before == label_set.pk):
        return
    if seen and seen != str(before):
        raise StaleForm(
            "Someone has changed which label set is current since you opened this page, "
            "so nothing was changed."
        )
    dataset.label_sets.filter(pk=before).update(is_marked_current=False)
    label_set.save(update_fields=["is_marked_current"])
    action = "label set marked current" if marked else "label set unmarked"
    audit(by, dataset, action, label_set=label_set.pk, before=before or None)
