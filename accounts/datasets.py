from django.utils.text import slugify

from accounts.models import Dataset
from common.refusal import Refusal


def slug_for(name: str) -> str:
    slug = slugify(name, allow_unicode=True)
    if not slug or len(name) > 100:
        raise Refusal("A dataset's name needs a letter or digit, and 100 characters at most.")
    return slug


def dataset_named(name: str) -> Dataset:
    dataset = Dataset.objects.filter(slug=slug_for(name)).first()
    if dataset is None:
        known = ", ".join(Dataset.objects.values_list("slug", flat=True))
        choices = f"Choose from: {known}." if known else "`ingest` creates one."
        raise Refusal(f"There is no dataset named {name!r}. {choices}")
    return dataset
