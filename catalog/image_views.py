import itertools

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from accounts.access import DatasetRequest, requires
from catalog.permissions import SEE_EXAMS, SORT_IMAGES, TAKE_IN_IMAGES
from catalog.sorting import set_aside_images, set_views, shared_images, take_in, visible_images
from common.forms import id_in, ids_in
from common.referrers import came_from
from corpus.embargoes import withheld_splits
from corpus.images import ENCODERS, image_response
from corpus.models import Image

SORTED_AT_ONCE = 18
KEYS = {"f": Image.View.FRONTAL, "l": Image.View.LATERAL, "o": Image.View.OTHER}


@requires(SEE_EXAMS)
def exam_image(request: DatasetRequest, image_id: int, form: str) -> HttpResponse:
    image = get_object_or_404(visible_images(request.user, request.dataset), pk=image_id)
    if form not in ENCODERS:
        raise Http404
    return image_response(image, form)


@requires(SORT_IMAGES)
def sorting_page(request: DatasetRequest) -> HttpResponse:
    if request.method == "POST":
        views, seen = _by_image(request.POST, "view-"), _by_image(request.POST, "was-")
        outcome = set_views(request.dataset, request.user, views, seen)
        if outcome.changed or not outcome.overtaken:
            count = outcome.changed
            messages.success(request, f"Saved the view of {count} image{pluralize(count)}.")
        for image in outcome.overtaken:
            messages.warning(
                request,
                f"Someone set an image of exam {image.exam.source_id} to {image.view} while your "
                f"page was open, so your choice, {views[image.pk]}, was not saved.",
            )
        if after := id_in(request.POST, "after"):
            return redirect(f"{request.path}?after={after}")
        return redirect(came_from(request) or request.path)
    unknown = visible_images(request.user, request.dataset).filter(view=Image.View.UNKNOWN)
    # Those that were passed over come round again at the end.
    ahead = unknown.filter(pk__gt=id_in(request.GET, "after"))
    context = {
        "images": list(
            (ahead if ahead.exists() else unknown).select_related("exam")[:SORTED_AT_ONCE]
        ),
        "left": unknown.count(),
        "keys": KEYS,
        "withheld": withheld_splits(request.user, request.dataset),
    }
    return render(request, "catalog/sorting.html", context)


def _by_image(data: QueryDict, prefix: str) -> dict[int, str]:
    """The fields that are named `prefix` and an image's id."""
    found = {}
    for name in data:
        number = name.removeprefix(prefix)
        if name.startswith(prefix) and number.isdecimal() and len(number) < 19:
            found[int(number)] = str(data[name])
    return found


@requires(TAKE_IN_IMAGES)
def set_aside_page(request: DatasetRequest) -> HttpResponse:
    if request.method == "POST":
        count = take_in(request.dataset, request.user, ids_in(request.POST, "image"))
        messages.success(request, f"Took in {count} image{pluralize(count)}.")
        return redirect(request.path)
    images = set_aside_images(request.dataset).select_related("exam")
    page = Paginator(images, SORTED_AT_ONCE).get_page(request.GET.get("page"))
    return render(request, "catalog/set_aside.html", {"page": page})


@requires(SEE_EXAMS)
def flagged_images(request: DatasetRequest) -> HttpResponse:
    images = visible_images(request.user, request.dataset).select_related("exam__patient")
    shared = shared_images(request.user, request.dataset).select_related("exam__patient")
    shared = shared.order_by("pixel_digest", "pk")
    page = Paginator(shared, 200).get_page(request.GET.get("page"))
    groups = [list(own) for _, own in itertools.groupby(page, lambda image: image.pixel_digest)]
    burned_in = images.filter(has_burned_in_text=True)
    context = {
        "page": page,
        "groups": [(own, len({image.exam.patient.split for image in own}) > 1) for own in groups],
        "burned_in": burned_in[:200],
        "burned_in_count": burned_in.count(),
        "withheld": withheld_splits(request.user, request.dataset),
    }
    return render(request, "catalog/flagged.html", context)
