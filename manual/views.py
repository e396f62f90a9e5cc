from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from manual.pages import CONTENTS, all_pages, all_pictures, chapters
from manual.search import LONGEST_QUESTION, search

# The manual holds nothing of the site's, and someone who cannot sign in needs it too.


@login_not_required
@require_safe
def page(request: HttpRequest, name: str = CONTENTS) -> HttpResponse:
    if name not in all_pages():
        raise Http404
    return render(request, "manual/page.html", {"page": all_pages()[name], "chapters": chapters()})


@login_not_required
@require_safe
def picture(request: HttpRequest, name: str) -> FileResponse:
    if name not in all_pictures():
        raise Http404
    return FileResponse(all_pictures()[name].open("rb"))


@login_not_required
@require_safe
def results(request: HttpRequest) -> HttpResponse:
    question = request.GET.get("q", "")[:LONGEST_QUESTION]
    context = {"question": question, "results": search(question), "chapters": chapters()}
    return render(request, "manual/results.html", context)
