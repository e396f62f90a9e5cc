from collections.abc import Iterable
from pathlib import Path

from django.db import transaction

from accounts.audit import audit
from accounts.datasets import slug_for
from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus.formats.layouts import is_chestx_ray14
from curation.ontology.ontology_files import import_ontology, shipped_ontology


def ontology_for(paths: Iterable[Path]) -> str:
    return "chestx-ray14" if any(map(is_chestx_ray14, paths)) else "textray"


@transaction.atomic
def create_dataset(
    name: str, by: User | None, ontology: str = "textray", synthetic: bool = False
) -> Dataset:
    dataset, created = Dataset.objects.get_or_create(
        slug=slug_for(name), defaults={"name": name, "is_synthetic": synthetic}
    )
    if not created:
        raise Refusal(f"There is a dataset named {dataset.name} already.")
    import_ontology(dataset, shipped_ontology(ontology), by)
    audit(by, dataset, "dataset created")
    return dataset


def found_or_created(name: str, ontology: str = "textray", synthetic: bool = False) -> Dataset:
    """For commands, which act for no user."""
    found = Dataset.objects.filter(slug=slug_for(name)).first()
    return found or create_dataset(name, None, ontology, synthetic)
