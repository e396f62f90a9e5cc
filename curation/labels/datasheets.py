"""What to hand over with a label set's CSV: where its labels came from, and how to read them."""

from collections.abc import Callable, Collection

from django.conf import settings

from common.markdown import plain, table
from curation.labels.label_counts import RESTING_ON, counts_by_split, totals_of
from curation.labels.label_policy import INCLUDED, outcome_names
from curation.labels.staleness import Inputs
from curation.models import LabelSet

COLUMNS = """\
`exam_id` is the source's own id, such as an accession number, and can identify a patient.
`patient_id` is a pseudonym. `split` is the same for all of a patient's exams. Each finding is 1, 0,
or empty for masked. A text that begins with `=`, `+`, `-` or `@` has an apostrophe before it."""

# Further sections by heading, which the packages above this one add. One that is empty is left
# out, and so are all of them while a split is withheld.
SECTIONS: dict[str, Callable[[LabelSet], str]] = {}


def datasheet(label_set: LabelSet, withheld: Collection[str] = ()) -> str:
    dataset = label_set.dataset
    totals = totals_of(label_set, withheld)
    splits = counts_by_split(label_set, withheld)
    definitions = dict(dataset.findings.values_list("key", "definition"))
    facts: list[tuple[str, object]] = [
        ("dataset", f"{dataset} (synthetic)" if dataset.is_synthetic else dataset),
        ("built", f"{label_set.created_at:%Y-%m-%d}"),
        ("exported by", f"Readroom {settings.READROOM_VERSION}"),
        ("cohort", label_set.get_cohort_display()),
        ("uncertain findings", label_set.get_uncertain_display()),
    ]
    if withheld:
        facts.append(("left out of this export", f"the {' and '.join(sorted(withheld))} split"))
    if label_set.is_ready:
        origin = f"The labels are as {plain(label_set.inputs['source'])} gave them."
    else:
        inputs = Inputs.model_validate(label_set.inputs)
        facts += [
            ("policy", label_set.get_policy_display()),
            ("trusting", label_set.get_trust_display()),
            ("unknowns in partly covered exams", "masked" if label_set.mask_unknowns else "absent"),
            ("tags", "withheld" if withheld else inputs.tags),
            ("approved rules", len(inputs.rules)),
        ]
        resting = table(
            ["source", "positive labels"], zip(RESTING_ON, totals.labels_on, strict=True)
        )
        origin = (
            "The labels come from report text, not from the images. A finding that a report does "
            "not mention is absent. Those that rest on suggestions are model-labelled."
            f"\n\n{resting}"
        )
    flow = [
        (
            "included" if o in INCLUDED else "left out",
            name,
            *(c.outcomes[o] for c in splits.values()),
        )
        for o, name in outcome_names(label_set).items()
        if totals.outcomes[o]
    ]
    findings = [
        (
            each["name"],
            *(c.positives[n] for c in splits.values()),
            masked,
            definitions[each["key"]],
        )
        for n, (each, masked) in enumerate(zip(label_set.findings, totals.masked, strict=True))
    ]
    parts = [
        f"# {plain(label_set)}",
        "For research. Not for the care of patients.",
        table(["what", "value"], facts),
        f"## Origin\n\n{origin}",
        f"## Exams\n\n{table(['', 'exams', *splits], flow)}",
        f"## Positive labels\n\n{table(['finding', *splits, 'masked', 'definition'], findings)}",
    ]
    if label_set.notes:
        parts.append(f"## Notes\n\n{plain(label_set.notes)}")
    if not withheld:
        for heading, write in SECTIONS.items():
            if section := write(label_set):
                parts.append(f"## {heading}\n\n{section}")
    parts.append(f"## The CSV\n\n{COLUMNS}\n")
    return "\n\n".join(parts)
