"""Making, changing, copying and deleting cohorts."""

from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Model, ProtectedError
from django.db.models.deletion import Collector

from accounts.access import roles_of
from accounts.audit import audit
from accounts.models import Dataset, Role, User
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of
from corpus.attributes import attribute_names
from corpus.formats.tables import squash
from corpus.links import SPLITS
from curation.cohorts.criteria import Criteria, new_seed
from curation.cohorts.id_lists import IdList
from curation.cohorts.members import is_outdated, lock
from curation.cohorts.models import Cohort, Members
from curation.cohorts.packing import pack_ids
from curation.cohorts.selecting import SELECT
from curation.labels.naming import current_label_set
from curation.models import LabelSet
from jobs.dispatch import create_job, send

MAX_NAME = 80
MAX_NOTES = 5000


@dataclass
class Definition:
    name: str
    criteria: Criteria = field(default_factory=Criteria)
    notes: str = ""
    label_set: LabelSet | None = None  # the current one, if the criteria need one
    listed: IdList | Cohort | None = None  # a cohort stands for its own list


def definition_of(cohort: Cohort) -> Definition:
    return Definition(cohort.name, cohort.criteria, cohort.notes, cohort.label_set, cohort)


def version_of_cohort(cohort: Cohort) -> str:
    return version_of(cohort.name, cohort.notes, cohort.job_id)


@transaction.atomic
def create_cohort(dataset: Dataset, by: User | None, definition: Definition) -> Cohort:
    """Store it, and send the job that selects its exams. The same request twice gives one."""
    cohort = Cohort(dataset=dataset, created_by=by)
    same = _named(dataset, definition.name)
    listed = _apply(cohort, definition, seed=same.criteria.seed if same else None)
    if same:
        if _selection_of(same, _listed_in(same)) == _selection_of(cohort, listed):
            return same
        raise Refusal(f"There is a cohort named {same} already, with other criteria.")
    _select(cohort, by, listed)
    audit(by, dataset, "cohort made", cohort=cohort.pk)
    return cohort


@transaction.atomic
def change_cohort(cohort: Cohort, by: User | None, definition: Definition, seen: str = "") -> None:
    """A frozen cohort takes only another name or note."""
    same = _named(cohort.dataset, definition.name)
    lock(cohort)
    if same and same != cohort:
        raise Refusal(f"There is a cohort named {same} already.")
    version, before = version_of_cohort(cohort), _selection_of(cohort, _listed_in(cohort))
    changed = Cohort.objects.get(pk=cohort.pk)
    listed = _apply(changed, definition, seed=cohort.criteria.seed)
    selects_others = _selection_of(changed, listed) != before
    if not selects_others and version_of_cohort(changed) == version:
        return
    require_unchanged(seen, version, "This cohort")
    if selects_others:
        _require_unfrozen(cohort)
        _select(changed, by, listed)
    else:
        changed.save(update_fields=["name", "notes"])
    audit(by, cohort.dataset, "cohort changed", cohort=cohort.pk)
    cohort.refresh_from_db()


@transaction.atomic
def select_again(cohort: Cohort, by: User | None) -> None:
    """With today's exams. Nothing is done if that would give the same."""
    lock(cohort)
    if cohort.job.can_retry or is_outdated(cohort):
        _require_unfrozen(cohort)
        _select(cohort, by, _listed_in(cohort))
        audit(by, cohort.dataset, "cohort selected again", cohort=cohort.pk)


def users_of(cohort: Cohort) -> list[Model]:
    """The label checks, runs, validations, studies and so on that refer to it."""
    try:
        Collector("default").collect([cohort])
    except ProtectedError as error:
        return sorted(error.protected_objects, key=lambda each: (each._meta.label, each.pk))
    return []


def why_not_deleted(cohort: Cohort, by: User) -> str:
    if users := users_of(cohort):
        return f"The {users[0]._meta.verbose_name} “{users[0]}” uses this cohort, so it stays."
    if cohort.created_by_id != by.pk and Role.ADMIN not in roles_of(by, cohort.dataset):
        return "Only an admin, or whoever made it, can delete a cohort."
    return ""


@transaction.atomic
def delete_cohort(cohort: Cohort, by: User) -> None:
    stored = Cohort.objects.select_for_update().filter(pk=cohort.pk).first()
    if stored is None:
        return
    if cause := why_not_deleted(stored, by):
        raise Refusal(cause)
    audit(by, stored.dataset, "cohort deleted", cohort=stored.pk)
    stored.delete()


def _named(dataset: Dataset, name: str) -> Cohort | None:
    """Whoever else names a cohort then waits until the transaction ends."""
    locked = Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)
    wanted = " ".join(name.split()).casefold()
    return next((each for each in locked.cohorts.all() if each.name.casefold() == wanted), None)


def _apply(cohort: Cohort, definition: Definition, seed: int | None) -> str:
    """Check it and set the cohort's fields. Returns its packed list. `seed` is for one without."""
    cohort.name = _checked_name(definition.name)
    cohort.notes = definition.notes.replace("\r\n", "\n")
    if len(cohort.notes) > MAX_NOTES:
        raise Refusal(f"A note has at most {MAX_NOTES:,} characters.")
    criteria = definition.criteria.model_copy(deep=True)
    cohort.label_set = _label_set_for(cohort.dataset, criteria, definition.label_set)
    _spell_attributes(cohort, criteria)
    # In one order, so that the same criteria are known for the same.
    criteria.sexes = sorted(set(criteria.sexes))
    criteria.splits = sorted(set(criteria.splits), key=SPLITS.index)
    if not criteria.uses_chance:
        criteria.seed = None
    elif criteria.seed is None:
        criteria.seed = new_seed() if seed is None else seed
    listed = definition.listed
    if isinstance(listed, IdList):
        cohort.listed_ids, cohort.unmatched_ids = listed.size, len(listed.unmatched)
        packed = pack_ids(listed.exams)
    elif listed and listed.listed_ids is not None:
        cohort.listed_ids, cohort.unmatched_ids = listed.listed_ids, listed.unmatched_ids
        packed = _listed_in(listed)
    else:
        cohort.listed_ids, cohort.unmatched_ids, packed = None, 0, ""
        criteria.listed = "only"
    cohort.stored_criteria = criteria.model_dump(mode="json", exclude_defaults=True)
    return packed


def _checked_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise Refusal(f"A cohort needs a name of at most {MAX_NAME} characters.")
    if name.isdecimal():
        raise Refusal(f"Commands would take {name} for a cohort's id. Try “Exams of {name}”.")
    if name.lower() in LabelSet.Cohort.values:
        raise Refusal(f"The labels command has its own meaning for {name}. Choose another name.")
    return name


def _label_set_for(dataset: Dataset, criteria: Criteria, named: LabelSet | None) -> LabelSet | None:
    """Findings that were given by name are turned into keys."""
    if not criteria.uses_labels:
        return None
    label_set = named or current_label_set(dataset)
    if label_set is None:
        raise Refusal("To select by labels, build a label set first.")
    keys = {squash(each[by]): each["key"] for by in ("name", "key") for each in label_set.findings}
    for findings in (criteria.any_findings, criteria.all_findings, criteria.no_findings):
        if unknown := [each for each in findings if squash(each) not in keys]:
            raise Refusal(f"Label set {label_set.pk} has no finding {unknown[0]!r}.")
        findings[:] = sorted({keys[squash(each)] for each in findings})
    return label_set


def _spell_attributes(cohort: Cohort, criteria: Criteria) -> None:
    # One that it asks for already may have gone with a patient.
    names = [*attribute_names(cohort.dataset), *(each.name for each in cohort.criteria.attributes)]
    spellings = {squash(name): name for name in names}
    for criterion in criteria.attributes:
        if squash(criterion.name) not in spellings:
            has = f"It has: {', '.join(names)}." if names else "Import a table with such a column."
            raise Refusal(f"No exam of this dataset has the attribute {criterion.name!r}. {has}")
        criterion.name = spellings[squash(criterion.name)]
        criterion.one_of.sort()
        criterion.none_of.sort()
    criteria.attributes.sort(key=lambda criterion: criterion.name)
    if len({each.name for each in criteria.attributes}) < len(criteria.attributes):
        raise Refusal("An attribute is named twice. Give all that you ask of it at once.")


def _listed_in(cohort: Cohort) -> str:
    return Members.objects.filter(cohort=cohort).values_list("listed", flat=True).first() or ""


def _selection_of(cohort: Cohort, listed: str) -> tuple[object, ...]:
    return cohort.criteria, cohort.label_set_id, listed


def _require_unfrozen(cohort: Cohort) -> None:
    if cohort.is_frozen:
        raise Refusal(
            f"The cohort {cohort} has been used, so its exams are frozen. Make a copy to change."
        )


def _select(cohort: Cohort, by: User | None, listed: str) -> None:
    cohort.job = send(create_job(SELECT, cohort.dataset, by))
    cohort.selected_at = cohort.revision = None
    cohort.stored_flow, cohort.stored_makeup = [], {}
    cohort.save()
    Members(cohort=cohort, listed=listed).save()
