from django.db.models import QuerySet

from accounts.models import Dataset
from curation.models import Tag


def decisions_kept(dataset: Dataset) -> QuerySet[Tag]:
    """Tags without the undone ones and the rows that undid them, for statistics."""
    undone = dataset.tags.exclude(undoes=None).values("undoes")
    return dataset.tags.filter(undoes=None).exclude(key__in=undone)
