from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm, UsernameField

from accounts.models import Role, User


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        # People get their name from an admin, and need not remember its capitals.
        typed = self.cleaned_data["username"]
        user = User.objects.filter(username__iexact=typed).first()
        return user.username if user else typed


class FirstAdminForm(UserCreationForm):
    class Meta:
        model = User
        fields = ("username",)
        help_texts = {"username": ""}


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(
        choices=Role.choices, widget=forms.CheckboxSelectMultiple, required=False
    )


class InviteForm(forms.Form):
    username = UsernameField(
        max_length=150,
        validators=[User.username_validator],
        help_text="What they sign in with, without spaces. An existing account gains the roles.",
    )
    roles = forms.MultipleChoiceField(choices=Role.choices, widget=forms.CheckboxSelectMultiple)
