import uuid

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, SignedInRequest, datasets_of, requires
from accounts.models import Role
from catalog.datasets import create_dataset
from catalog.forms import DatasetForm, ImportForm
from catalog.importing import create_import
from catalog.stages import stages_of
from common.forms import refusals_as_errors
from common.uploads import save_upload
from corpus.embargoes import require_visible, withheld_splits
from corpus.formats.records import ReadOptions
from corpus.models import Split
from jobs.dispatch import send
from jobs.models import Job


def home(request: SignedInRequest) -> HttpResponse:
    datasets = list(datasets_of(request.user))
    return redirect("dataset", datasets[0].slug) if len(datasets) == 1 else redirect("datasets")


def dataset_list(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST" and not request.user.is_superuser:
        raise PermissionDenied("Only a site admin can create a dataset.")
    form = DatasetForm(request.POST or None)
    if form.is_valid():
        with refusals_as_errors(form):
            return redirect("dataset", create_dataset(by=request.user, **form.cleaned_data).slug)
    return render(
        request, "catalog/datasets.html", {"datasets": datasets_of(request.user), "form": form}
    )


@requires(*Role)
def dataset_home(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    if Role.CURATOR not in request.roles:
        return redirect("reading", dataset.slug)
    stages = stages_of(dataset, withheld_splits(request.user, dataset))
    own = [stage for stage in stages if Role.ADMIN in request.roles or not stage.for_admins]
    context = {
        "stages": [(stage, stage in own) for stage in stages],
        "next": next((stage for stage in own if not stage.done), None),
        "busy": dataset.jobs.filter(state__in=Job.ACTIVE).exists(),
        "to_read": request.user.assignments.filter(
            study__dataset=dataset, study__state="open", signed_off_at=None, replaced_at=None
        ),
    }
    return render(request, "catalog/home.html", context)


@requires(Role.ADMIN)
def imports(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    form = ImportForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        upload, folder = (
            form.cleaned_data["upload"],
            settings.READROOM_HOME / "uploads" / uuid.uuid4().hex,
        )
        path = save_upload(upload, folder) if upload else form.chosen_path
        source, _ = create_import(
            dataset, request.user, [path], ReadOptions(form.cleaned_data["date_order"])
        )
        send(source.job)
        return redirect("import", dataset.slug, source.pk)
    by_split = dict(dataset.exams.values_list("patient__split").annotate(Count("pk")))
    context = {
        "form": form,
        "page": Paginator(dataset.imports.select_related("job"), 20).get_page(
            request.GET.get("page")
        ),
        "splits": [(split, by_split.get(split, 0)) for split in Split.values],
        "import_folder": settings.READROOM_IMPORT_DIR,
    }
    return render(request, "catalog/imports.html", context)


@requires(Role.ADMIN)
def import_page(request: DatasetRequest, import_id: int) -> HttpResponse:
    # Rejected items name exams and files of any split.
    require_visible(request.user, request.dataset, *Split.values)
    source = get_object_or_404(request.dataset.imports.select_related("job"), pk=import_id)
    context = {
        "source": source,
        "causes": source.rejections.values_list("cause")
        .annotate(count=Count("pk"))
        .order_by("-count")[:10],
        "page": Paginator(source.rejections.all(), 100).get_page(request.GET.get("page")),
    }
    return render(request, "catalog/import.html", context)
