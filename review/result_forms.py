"""The forms for analysing grades from elsewhere, and for planning a study."""

from collections.abc import Mapping
from typing import Any

from django import forms

from review.file_analysis import AGREEMENT, STANDALONE, FileOptions
from review.forms import TableField
from review.planning import ASSUMED_AGREEMENT
from review.stats.pilots import Assumptions
from review.stats.power import USUAL_POWER, USUAL_SECONDS
from review.stats.readings import DELONG, JACKKNIFE, Endpoint

ENDPOINTS = [(each.value, each.label[0].upper() + each.label[1:]) for each in Endpoint]
USUAL = Assumptions()


class GradeFileForm(forms.Form):
    file = TableField()
    analysis = forms.ChoiceField(
        choices=[
            (AGREEMENT, "Agreement"),
            (DELONG, "Compare treatments, with DeLong's covariance"),
            (JACKKNIFE, "Compare treatments, with the jackknife"),
            (STANDALONE, "Compare a model on its own with readers"),
        ],
        help_text="Agreement takes the columns case, reader, finding and answer. A comparison "
        "takes reader, treatment, case, truth and rating, as MRMCaov does, or a file of iMRMC's. "
        "A treatment is a way of reading, such as aided or unaided.",
    )
    model = forms.CharField(required=False, max_length=150, label="The reader that is a model")
    report = forms.CharField(required=False, max_length=150, label="The reader that is the report")
    endpoint = forms.ChoiceField(
        choices=ENDPOINTS,
        required=False,
        label="What to compare",
        help_text="Reading time takes a column named seconds.",
    )
    margin = forms.FloatField(
        required=False,
        label="Non-inferiority margin",
        help_text="The loss to rule out, such as 0.05, or seconds. It is the first treatment's, in "
        "the order of their names, or the model's.",
    )
    threshold = forms.FloatField(
        required=False,
        label="Lowest rating that calls a case positive",
        help_text="For sensitivity and specificity, unless a column named answer has 1 or 0.",
    )
    model_threshold = forms.FloatField(required=False, label="The same, on the model's scale")
    covariance = forms.ChoiceField(
        choices=[(DELONG, "DeLong's"), (JACKKNIFE, "Jackknife")],
        required=False,
        label="Covariance, for a model on its own",
    )

    def options(self) -> FileOptions:
        given = {name: value for name, value in self.cleaned_data.items() if value != ""}
        return FileOptions.model_validate(given)


class PlanningForm(forms.Form):
    """Always bound, so that a page opens with a plan: what is not asked has its initial value."""

    assumed: tuple[str, ...] = ()  # the fields that a pilot takes the place of

    def __init__(self, asked: Mapping[str, Any], has_pilot: bool, seconds: float | None) -> None:
        usual = {name: field.initial for name, field in self.base_fields.items()}
        usual["seconds"] = round(seconds or USUAL_SECONDS) or 1
        super().__init__(usual | {name: asked[name] for name in usual if name in asked})
        for name in self.assumed if has_pilot else ():
            del self.fields[name]


class PowerForm(PlanningForm):
    assumed = tuple(Assumptions.model_fields)

    readers = forms.IntegerField(initial=10)
    effect = forms.FloatField(
        initial=0.05,
        label="Effect to detect",
        help_text="The smallest gain that would matter: 0.05 takes an AUC from 0.85 to 0.90. "
        "With a margin, give the gain that you expect, which is often 0.",
    )
    margin = forms.FloatField(
        required=False,
        label="Non-inferiority margin",
        help_text="Usually empty. To show only that reading is no worse, give the largest loss "
        "that you would accept.",
    )
    power = forms.FloatField(
        initial=USUAL_POWER,
        help_text="The chance that the study shows the effect, if it is there. 0.8 means 80%.",
    )
    groups = forms.IntegerField(
        initial=1, help_text="With more than one, each group of readers has its own cases."
    )
    seconds = forms.FloatField(label="Seconds to read one case")
    endpoint = forms.ChoiceField(
        choices=ENDPOINTS[:3],
        initial=USUAL.endpoint.value,
        help_text="The figure that the study compares.",
    )
    expected = forms.FloatField(
        initial=USUAL.expected,
        label="The readers' usual figure for the endpoint",
        help_text="Without the model. Write 85% as 0.85.",
    )
    positive_share = forms.FloatField(initial=USUAL.positive_share, label="Share of positive cases")
    gain_sd = forms.FloatField(
        initial=USUAL.gain_sd,
        label="Spread of the readers' gains",
        help_text="How much the gain differs from reader to reader, as a standard deviation. "
        "If unsure, keep this and the next two.",
    )
    own_correlation = forms.FloatField(
        initial=USUAL.own_correlation,
        label="Correlation within a reader (r1)",
        help_text="How far one reader finds the same cases hard with and without the model.",
    )
    shared_correlation = forms.FloatField(
        initial=USUAL.shared_correlation,
        label="Correlation between readers (r2 \N{MINUS SIGN} r3)",
        help_text="How far the model helps all readers on the same cases.",
    )


class WidthForm(PlanningForm):
    assumed = tuple(ASSUMED_AGREEMENT)

    cases = forms.IntegerField(initial=200)
    seconds = forms.FloatField(label="Seconds to read one case")
    readers = forms.IntegerField(initial=ASSUMED_AGREEMENT["readers"])
    readers_aar = forms.FloatField(
        initial=ASSUMED_AGREEMENT["readers_aar"],
        label="Agreement between radiologists",
        help_text="The share of cases on which two of them give the same answer.",
    )
    model_aar = forms.FloatField(
        initial=ASSUMED_AGREEMENT["model_aar"], label="The model's agreement with a radiologist"
    )
