"""An opened study's protocol: its file, and the form that lists a change to it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import DatasetRequest, requires
from common.forms import refusals_as_errors
from review.amendments import NO_PROTOCOL_YET, amend, amendable_version
from review.blinding import disclose
from review.models import Study
from review.permissions import DESIGN_STUDIES
from review.protocols import protocol_download
from review.study_forms import AmendmentForm
from review.views.study_routes import takes_study


@requires(DESIGN_STUDIES)
@takes_study
def protocol_json(request: DatasetRequest, study: Study) -> HttpResponse:
    return protocol_download(study, request.user)


@requires(DESIGN_STUDIES)
@takes_study
def amend_study(request: DatasetRequest, study: Study) -> HttpResponse:
    if study.state == Study.State.DRAFT:
        messages.error(request, NO_PROTOCOL_YET)
        return redirect("study", request.dataset.slug, study.pk)
    disclose(request.user, study)
    version = amendable_version(study)
    seen = request.POST.get("seen", version)
    form = AmendmentForm(study, request.POST or None)
    was_stale = False
    if form.is_valid():
        with refusals_as_errors(form):
            if amend(study, request.user, form.amendment(), seen):
                messages.success(request, "That is saved, and listed under the deviations.")
            else:
                messages.info(request, "Nothing differed from how the study stands.")
            return redirect("study", request.dataset.slug, study.pk)
        was_stale = seen != version
        seen = version
    context = {"study": study, "form": form, "seen": seen, "was_stale": was_stale}
    return render(request, "review/amend.html", context)
