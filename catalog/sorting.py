"""A person's word on an image: its view, or that it shows a chest after all."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from accounts.access import roles_of
from accounts.audit import audit
from accounts.models import Dataset, Role, User
from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from corpus.inventory import images_of
from corpus.models import Image
from review.models import Case


class Sorted(NamedTuple):
    changed: int
    overtaken: list[Image]  # left as they are, since someone changed them after the page was drawn


def visible_images(user: User, dataset: Dataset) -> QuerySet[Image]:
    return images_of(dataset).exclude(exam__patient__split__in=withheld_splits(user, dataset))


def shared_images(user: User, dataset: Dataset) -> QuerySet[Image]:
    """Those whose pixels the user can also see under another patient."""
    flagged = visible_images(user, dataset).filter(is_shared=True)
    twins = flagged.filter(pixel_digest=OuterRef("pixel_digest"))
    return flagged.filter(Exists(twins.exclude(exam__patient=OuterRef("exam__patient"))))


def set_aside_images(dataset: Dataset) -> QuerySet[Image]:
    return images_of(dataset).exclude(set_aside="")


@transaction.atomic
def set_views(
    dataset: Dataset, by: User, views: Mapping[int, str], seen: Mapping[int, str] | None = None
) -> Sorted:
    """Both mappings are by image id. `seen` has the views that the user's page showed."""
    if not set(views.values()) <= set(Image.View.values):
        raise Refusal(f"A view is one of: {', '.join(Image.View.values)}.")
    images = visible_images(by, dataset).filter(pk__in=views)
    changed, overtaken = [], []
    for image in images.select_for_update(no_key=True, of=["self"]):
        shown = (seen or {}).get(image.pk, image.view)
        if views[image.pk] in (image.view, shown):
            continue
        if shown == image.view:
            changed.append(image)
        else:
            overtaken.append(image)

    if any(image.set_aside for image in changed) and Role.ADMIN not in roles_of(by, dataset):
        raise Refusal("This image was set aside as no chest. Only an admin can take it in.")
    if Case.objects.filter(Q(frontal__in=changed) | Q(lateral__in=changed)).exists():
        raise Refusal("A reader study shows this image, so its view has to stay.")
    for image in changed:
        row = Image.objects.filter(pk=image.pk)
        row.update(view=views[image.pk], is_sorted=True, set_aside="", view_if_chest="")
    if changed:
        audit(by, dataset, "views set", views=[(image.pk, views[image.pk]) for image in changed])
    return Sorted(len(changed), overtaken)


@transaction.atomic
def take_in(dataset: Dataset, by: User, image_ids: Collection[int]) -> int:
    """Give set-aside images the views that their headers state. Returns how many there were."""
    ids = list(set_aside_images(dataset).filter(pk__in=image_ids).values_list("pk", flat=True))
    still_aside = Image.objects.filter(pk__in=ids).exclude(set_aside="")
    count = still_aside.update(
        view=F("view_if_chest"), is_sorted=True, set_aside="", view_if_chest=""
    )
    if count:
        audit(by, dataset, "images taken in", images=ids)
    return count
