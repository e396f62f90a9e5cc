from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import DatasetRequest, requires
from catalog import splitting
from catalog.permissions import SPLIT_AGAIN
from corpus.resplitting import SplitResult, lost_sentences, reports_to_split_again
from jobs.dispatch import send


@requires(SPLIT_AGAIN)
def split_again_page(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    due = reports_to_split_again(dataset)
    if request.method == "POST":
        if due:
            send(splitting.splitting_job(dataset, request.user))
        else:
            messages.info(request, "Every report has been split again already.")
        return redirect(request.path)
    job = dataset.jobs.filter(kind=splitting.SPLIT_AGAIN).first()
    context = {
        "due": due,
        "job": job,
        "result": job.result_as(SplitResult) if job else None,
        "page": Paginator(lost_sentences(dataset), 100).get_page(request.GET.get("page")),
    }
    return render(request, "catalog/split_again.html", context)
