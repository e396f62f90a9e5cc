"""For tests that walk the whole site: its forms as a browser sends them, and the state they leave."""

import contextlib
import uuid
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import resolve


@contextlib.contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def every_row(left_out=()):
    """By model, the whole database."""
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
        if model._meta.label not in left_out
    }


@dataclass
class Form:
    """A form as it was drawn, with one of its buttons pressed."""

    page: str
    action: str
    button: str
    fields: dict

    @property
    def route(self):
        return resolve(urlsplit(self.action).path).url_name

    def __str__(self):
        return f"{self.button!r} on {self.page}"

    def send(self, client, redrawn=False):
        """The page that it ends on. A field that holds a name and bytes is a file."""
        data = {
            name: SimpleUploadedFile(*value) if isinstance(value, tuple) else value
            for name, value in self.fields.items()
        }
        if redrawn:
            data["form_key"] = uuid.uuid4().hex
        return client.post(self.action, data, headers={"Referer": self.page}, follow=True)


def forms_on(page, html):
    soup = BeautifulSoup(html, "html.parser")
    for form in soup.select("form[method=post]"):
        controls = form.select("input, select, textarea, button")
        if form.get("id"):
            controls += soup.select(f"[form='{form['id']}']")
        fields = {}
        for control in controls:
            if control.get("name") and control.name != "button":
                fields.setdefault(control["name"], []).extend(_values_of(control))
        for button in controls:
            if button.name == "button" and button.get("type") != "button":
                pressed = {button["name"]: button.get("value", "")} if button.get("name") else {}
                action = urljoin(page, button.get("formaction") or form.get("action", ""))
                yield Form(page, action, " ".join(button.text.split()), fields | pressed)


def _values_of(control):
    if control.name == "textarea":
        return [control.text.removeprefix("\n")]
    if control.name == "select":
        options = control.select("option[selected]") or control.select("option")[:1]
        return [option.get("value", option.text.strip()) for option in options]
    if control.get("type") in ("checkbox", "radio"):
        return [control.get("value", "on")] if control.has_attr("checked") else []
    return [] if control.get("type") == "file" else [control.get("value", "")]
