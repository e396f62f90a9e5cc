"""Setting a closed study's reference standard. Nothing is replaced without asking."""

import json
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from pydantic import TypeAdapter, ValidationError

from accounts.access import DatasetRequest, requires
from common.forms import ids_in
from common.refusal import Refusal
from common.stale_forms import StaleForm, require_unchanged
from common.uploads import on_disk
from review import exports, references
from review.blinding import require_results
from review.forms import ReferenceForm
from review.models import Grade, Opinion, Study
from review.permissions import SET_REFERENCES
from review.references import Truths
from review.views.study_routes import takes_study

TRUTHS = TypeAdapter(dict[int, bool | None])


class DisputeRow(NamedTuple):
    opinion: Opinion
    grades: list[Grade]
    chosen: bool | None


@require_POST
@requires(SET_REFERENCES)
@takes_study
def upload_reference(request: DatasetRequest, study: Study) -> HttpResponse:
    require_results(request.user, study)
    if "confirmed" in request.POST:
        return _save_confirmed(request, study, Study.Reference.UPLOADED)
    form = ReferenceForm(request.POST, request.FILES)
    if not form.is_valid():
        raise Refusal(str(form.errors["file"][0]))
    with on_disk(form.cleaned_data["file"]) as path:
        truths = references.truths_in_file(study, request.user, path)
    return _save_or_ask(request, study, truths, Study.Reference.UPLOADED)


@requires(SET_REFERENCES)
@takes_study
def adjudicate(request: DatasetRequest, study: Study) -> HttpResponse:
    if study.has_panel:
        messages.info(request, references.FROM_THE_PANEL)
        return redirect("study", request.dataset.slug, study.pk)
    # Before the rows, so that a change in between makes the page stale.
    version = references.reference_version(study)
    disputes = references.disputes(study, request.user)
    if "confirmed" in request.POST:
        return _save_confirmed(request, study, Study.Reference.READERS)
    settled = {}
    for dispute in disputes:
        if choice := ids_in(request.POST, f"truth-{dispute.opinion.pk}"):
            settled[dispute.opinion.pk] = bool(choice[0])
    problem = ""
    if request.method == "POST":
        try:
            require_unchanged(request.POST.get("seen"), version, "The reference standard")
        except StaleForm as stale:
            problem = str(stale)
        else:
            truths = references.truths_from_readers(study, request.user, settled)
            return _save_or_ask(request, study, truths, Study.Reference.READERS)
    rows = [
        DisputeRow(opinion, grades, settled.get(opinion.pk, opinion.reference))
        for opinion, grades, _ in disputes
    ]
    context = {"study": study, "rows": rows, "seen": version, "problem": problem}
    return render(request, "review/adjudicate.html", context)


@requires(SET_REFERENCES)
@takes_study
def replaced_csv(request: DatasetRequest, study: Study) -> HttpResponseBase:
    return exports.replaced_references_download(study, request.user)


def _save_confirmed(request: DatasetRequest, study: Study, source: str) -> HttpResponse:
    try:
        truths = TRUTHS.validate_json(request.POST["confirmed"])
    except ValidationError:
        raise Refusal("That confirmation cannot be read, so nothing was changed.") from None
    return _save_or_ask(request, study, truths, source, agreed_to=request.POST.get("seen"))


def _save_or_ask(
    request: DatasetRequest, study: Study, truths: Truths, source: str, agreed_to: str | None = None
) -> HttpResponse:
    """`agreed_to` is the version of the reference whose changes the user has seen."""
    version = references.reference_version(study)
    changes = references.changes_by(study, request.user, truths)
    if changes.replaced and agreed_to != version:
        context = {
            "study": study,
            "changes": changes,
            "truths": json.dumps(truths),
            "seen": version,
            "asked_before": agreed_to is not None,
        }
        return render(request, "review/confirm_reference.html", context)
    references.set_reference(study, request.user, truths, source, version)
    messages.success(
        request,
        f"Reference answers: {len(changes.added)} added and {len(changes.replaced)} replaced.",
    )
    return redirect("study-results", request.dataset.slug, study.pk)
