"""What pages call things whose stored names the API and the commands have made public."""

from curation.models import LabelSet

POLICIES = [
    (LabelSet.Policy.ANY_HIT, "Fully decided reports, and any other with a positive sentence"),
    (LabelSet.Policy.FULLY_COVERED, "Only reports with every sentence decided"),
]
UNCERTAIN_AS = [
    (LabelSet.Uncertain.PRESENT, "Count as present"),
    (LabelSet.Uncertain.ABSENT, "Count as absent"),
    (LabelSet.Uncertain.MASKED, "Leave unknown (masked)"),
]
COHORTS = [
    (LabelSet.Cohort.ALL, "Every exam"),
    (LabelSet.Cohort.ADULT_PA, "Only adults with a PA image"),
]
CHANGES = {
    "a changed ontology": "changes to the list of findings",
    "a changed lexicon": "changes to the words that Readroom looks for",
}


def plain_changes(reasons: list[str]) -> list[str]:
    """`reasons` come from `why_stale`."""
    return [CHANGES.get(reason, reason) for reason in reasons]
