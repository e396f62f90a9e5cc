from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm, UsernameField

from accounts.models import Role, User
from accounts.throttling import begin_attempt, succeed
from common.forms import refusals_as_errors


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        # People get their name from an admin, and need not remember its capitals.
        typed = self.cleaned_data["username"]
        user = User.objects.filter(username__iexact=typed).first()
        return user.username if user else typed

    def clean(self) -> dict[str, Any]:
        if not settings.READROOM_PASSWORDS:
            raise forms.ValidationError("This site takes no passwords.")
        with refusals_as_errors():
            attempt = begin_attempt(self.cleaned_data.get("username", ""))
        cleaned = super().clean()
        if self.user_cache:
            succeed(attempt, self.user_cache)
        return cleaned


class OwnPasswordForm(forms.Form):
    password = forms.CharField(
        label="Your password, to confirm", strip=False, widget=forms.PasswordInput
    )

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.user = user

    def clean_password(self) -> str:
        with refusals_as_errors():
            attempt = begin_attempt(self.user.username)
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")
        succeed(attempt, self.user)
        return self.cleaned_data["password"]


class FirstAdminForm(UserCreationForm):
    class Meta:
        model = User
        fields = ("username",)
        help_texts = {"username": ""}


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(
        choices=Role.choices, widget=forms.CheckboxSelectMultiple, required=False
    )
    seen = forms.CharField(required=False)


class InviteForm(forms.Form):
    username = UsernameField(
        max_length=150,
        validators=[User.username_validator],
        help_text="What they sign in with, without spaces. An existing account gains the roles.",
    )
    roles = forms.MultipleChoiceField(choices=Role.choices, widget=forms.CheckboxSelectMultiple)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What it is for, such as a script's name.")
