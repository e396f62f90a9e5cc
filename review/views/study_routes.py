"""What every page under a study's address shares."""

import functools

from django.contrib import messages
from django.http import Http404, HttpResponseBase
from django.shortcuts import redirect

from accounts.access import DatasetRequest, View
from common.refusal import Refusal
from review import studies


def takes_study(view: View) -> View:
    """Turn the route's `study_id` into the study.

    A form that comes too late ends on the study's page, or on the list if the draft has gone.
    """

    @functools.wraps(view)
    def with_study(request: DatasetRequest, study_id: int, **parts: object) -> HttpResponseBase:
        dataset = request.dataset
        # With its job in one query: read later, the job could be done and its result missed.
        study = dataset.studies.select_related("job").filter(pk=study_id).first()
        if study is None:
            if not studies.was_deleted(dataset, study_id):
                raise Http404
            messages.info(request, studies.DELETED)
            return redirect("studies", dataset.slug)
        try:
            return view(request, study, **parts)
        except Refusal as refusal:
            if request.method != "POST":
                raise
            vars(request)["was_refused"] = True  # See `accounts.repeated_forms`.
            messages.error(request, str(refusal))
            return redirect("study", dataset.slug, study_id)

    return with_study
