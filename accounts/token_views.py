from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import SignedInRequest
from accounts.forms import TokenForm
from accounts.repeated_forms import note_done
from accounts.tokens import issue_token, revoke_token
from common.forms import id_in


def tokens_page(request: SignedInRequest) -> HttpResponse:
    if "revoke" in request.POST:
        token = get_object_or_404(request.user.tokens, pk=id_in(request.POST, "revoke"))
        revoke_token(token)
        messages.success(request, f"{token.name} no longer works.")
        return redirect("tokens")
    form = TokenForm(request.POST or None)
    secret = ""
    if form.is_valid():
        secret = issue_token(request.user, form.cleaned_data["name"])
        form = TokenForm()
        note_done(request, request.path)
    return render(request, "accounts/tokens.html", {"form": form, "secret": secret})
