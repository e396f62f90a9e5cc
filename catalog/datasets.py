from django.db import transaction

from accounts.audit import audit
from accounts.datasets import slug_for
from accounts.models import Dataset, User
from common.refusal import Refusal
from curation.ontology_files import import_ontology, shipped_ontology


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
