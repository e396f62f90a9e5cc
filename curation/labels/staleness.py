"""What a label set was made from, and which of that has changed since."""

from django.db.models import Count, Max
from django.template.defaultfilters import pluralize
from pydantic import BaseModel

from corpus.models import Report
from curation.models import LabelSet, Rule
from curation.ontology.findings import Ontology
from curation.sentence_states import tagging_of
from curation.visibility import Visible

NEW_REPORTS = "new or amended reports"
CHANGED_REPORTS = "withdrawn, removed or changed reports"


class Inputs(BaseModel):
    """Stored in `LabelSet.inputs`, for a set that was made from reports."""

    tags: int
    rules: list[int]
    ontology: tuple[dict[str, str], list[str]]  # each key's successor, and the names in use
    lexicon: str
    reports: int | None = None  # the newest report's id
    # The sets of 0.1.0 have none of these.
    last_tag: int | None = None
    report_stamps: dict[str, str] = {}
    sources: list[str] | None = None  # of suggestions, if it trusts them
    suggestions_revision: int | None = None


def inputs_now(label_set: LabelSet, ontology: Ontology) -> Inputs:
    """Without the reports, which a build takes from the links that it has read."""
    dataset = label_set.dataset
    approved = list(dataset.rules.filter(state=Rule.State.APPROVED).values_list("pk", flat=True))
    trusts_suggestions = label_set.trust == LabelSet.Trust.SUGGESTIONS
    uses_lexicon = approved or trusts_suggestions
    tags = dataset.tags.aggregate(count=Count("pk"), last=Max("pk", default=0))
    inputs = Inputs(
        tags=tags["count"],
        last_tag=tags["last"],
        rules=approved,
        ontology=(ontology.successors, [finding.name for finding in ontology.live]),
        lexicon=ontology.lexicon_version if uses_lexicon else "",
    )
    if trusts_suggestions:
        tagging = tagging_of(dataset)
        inputs.sources = tagging.source_order
        inputs.suggestions_revision = tagging.suggestions_revision
    return inputs


def why_stale(label_set: LabelSet, visible: Visible) -> list[str]:
    """Only changes that the user may see count."""
    if label_set.is_ready:
        return []
    then = Inputs.model_validate(label_set.inputs)
    now = inputs_now(label_set, Ontology(label_set.dataset))
    reasons = []
    if then.last_tag is None:
        new_tags = visible.tags().filter(created_at__gt=label_set.created_at).count()
    else:
        new_tags = visible.tags().filter(pk__gt=then.last_tag).count()
    if not visible.is_blinded:
        # This also counts those that were imported, or were still being saved during the build.
        new_tags = max(new_tags, now.tags - then.tags)
    if new_tags:
        reasons.append(f"{new_tags:,} new tag{pluralize(new_tags)}")
    if then.rules != now.rules:
        reasons.append("rules approved or revoked")
    if then.ontology != now.ontology:
        reasons.append("a changed ontology")
    if then.lexicon and now.lexicon and then.lexicon != now.lexicon:
        reasons.append("a changed lexicon")
    if then.sources is not None and then.sources != now.sources:
        reasons.append("other sources of suggestions")
    # The revision also rises for sentences that are withheld.
    elif not visible.is_blinded and then.suggestions_revision not in (
        None,
        now.suggestions_revision,
    ):
        reasons.append("changed suggestions")
    if change := _change_in_reports(then, visible):
        reasons.append(change)
    return reasons


def _change_in_reports(then: Inputs, visible: Visible) -> str:
    later = Report.objects.filter(
        pk__gt=then.reports or 0, added_by__dataset=visible.dataset, is_current=True
    )
    if later.exclude(exam__patient__split__in=visible.withheld).exists():
        return NEW_REPORTS
    stored = tagging_of(visible.dataset).report_stamps
    if then.report_stamps and stored:
        for split in visible.splits:
            if stored[split] != then.report_stamps[split]:
                return CHANGED_REPORTS
    return ""
