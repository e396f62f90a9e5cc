"""A goal, its steps, and the one to take next."""

from dataclasses import dataclass

from django.template.defaultfilters import pluralize
from django.urls import reverse

from accounts.models import Dataset
from curation.visibility import Visible


@dataclass(frozen=True)
class Step:
    name: str
    state: str  # where it stands, as a sentence
    action: str
    url: str  # empty while there is no page to go to
    done: bool = False
    optional: bool = False
    for_curators: bool = False  # The others are for admins alone.
    share: float | None = None


@dataclass(frozen=True)
class Goal:
    name: str
    purpose: str
    walk_through: str  # a page of the manual
    steps: list[Step]
    outcome: Step | None = None  # which shows what came of it
    closed_because: str = ""

    @property
    def next_step(self) -> Step | None:
        return next((step for step in self.steps if not step.done and not step.optional), None)


def url_in(dataset: Dataset, route: str, *args: int) -> str:
    return reverse(route, args=[dataset.slug, *args])


def imports_url(visible: Visible) -> str:
    return "" if visible.is_blinded else url_in(visible.dataset, "imports")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
