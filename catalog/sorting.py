"""A person's word on an image's view."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import Q, QuerySet

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from corpus.inventory import images_of
from corpus.models import Image
from review.models import Case


def visible_images(user: User, dataset: Dataset) -> QuerySet[Image]:
    return images_of(dataset).exclude(exam__patient__split__in=withheld_splits(user, dataset))


@transaction.atomic
def set_views(dataset: Dataset, by: User, views: Mapping[int, str]) -> int:
    """`views` is by image id. Returns how many changed."""
    if not set(views.values()) <= set(Image.View.values):
        raise Refusal(f"A view is one of: {', '.join(Image.View.values)}.")
    images = visible_images(by, dataset).filter(pk__in=views)
    changed = {image.pk: views[image.pk] for image in images if image.view != views[image.pk]}
    if Case.objects.filter(Q(frontal__in=changed) | Q(lateral__in=changed)).exists():
        raise Refusal("A reader study shows this image, so its view has to stay.")
    for pk, view in changed.items():
        Image.objects.filter(pk=pk).update(view=view, projection="")
    if changed:
        audit(by, dataset, "views set", views=list(changed.items()))
    return len(changed)
