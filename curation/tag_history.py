"""Telling the tags that stand from those that were undone."""

from django.db.models import Exists, OuterRef, QuerySet

from curation.models import Tag


def without_undone(tags: QuerySet[Tag]) -> QuerySet[Tag]:
    """Without the undone ones and the rows that undid them."""
    undoing = Tag.objects.filter(undoes=OuterRef("key"), sentence=OuterRef("sentence"))
    return tags.filter(~Exists(undoing), undoes=None)
