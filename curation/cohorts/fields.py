from typing import Any

from django import forms

from accounts.models import Dataset
from curation.cohorts.models import Cohort


class CohortField(forms.ModelChoiceField):
    """A choice of cohort, or None. Give it the dataset here, or later through `offer`."""

    def __init__(self, dataset: Dataset | None = None, **options: Any) -> None:
        defaults: dict[str, Any] = {
            "label": "Cohort",
            "required": False,
            "empty_label": "Every exam",
            "help_text": "A selection of exams, made under Cohorts. Once used, it cannot change.",
            "error_messages": {
                "invalid_choice": "That cohort has been deleted, or is being selected again."
            },
        }
        super().__init__(Cohort.objects.none(), **(defaults | options))
        if dataset:
            self.offer(dataset)

    def offer(self, dataset: Dataset) -> None:
        self.queryset = dataset.cohorts.exclude(selected_at=None).order_by("name")
