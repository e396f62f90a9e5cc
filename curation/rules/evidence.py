"""What a curator sees of a rule before and after approving it: its reach, sample and precision."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import F

from common.proportions import Proportion
from curation.language.decisions import Decision
from curation.models import Rule
from curation.ontology.findings import Ontology
from curation.rules.deciding import same_labels
from curation.rules.impact import SAMPLE_SIZE, draw_sample
from curation.tag_history import without_undone
from curation.visibility import Visible


class SampledSentence(NamedTuple):
    text: str
    marks: list[list[int]]
    hedged: bool


def worth_reviewing(visible: Visible) -> list[Rule]:
    """Proposals that would spare more reading than their sample takes, the best first."""
    spared = {}
    for rule in visible.rules().filter(state=Rule.State.PROPOSED):
        impact = visible.impact(rule)
        sentences = impact.sentences if impact else 0
        is_by_a_person = not rule.origin
        if is_by_a_person or sentences > SAMPLE_SIZE:
            spared[rule] = sentences
    return sorted(spared, key=lambda rule: -spared[rule])


def sample_of(rule: Rule, visible: Visible) -> list[SampledSentence]:
    """Of the sentences that it decides, or would. It is the same on every visit."""
    matches = rule.matches.filter(visible.has_visible_sentence())
    if rule.samples:
        drawn = {pk for split in visible.splits for pk in rule.samples[split]}
        matches = matches.filter(sentence__in=draw_sample(list(drawn)))
    else:
        # No refresh has drawn its sample yet. These are the ones that it decides unaided.
        matches = matches.filter(settles=F("concerns"))
    sampled = list(matches.order_by("sentence__digest")[:SAMPLE_SIZE])
    texts = visible.texts(match.sentence_id for match in sampled)
    return [
        SampledSentence(texts[match.sentence_id], match.marks, match.hedged)
        for match in sampled
        if match.sentence_id in texts
    ]


def measured_precision(visible: Visible, ontology: Ontology) -> dict[int, Proportion]:
    """By rule: the share of spot checks in which the person said what the rule says."""
    outcomes: dict[int, list[bool]] = defaultdict(list)
    checks = without_undone(visible.tags()).exclude(checks_rule=None)
    for tag in checks.select_related("checks_rule"):
        if rule := tag.checks_rule:
            said = ontology.resolve(tag.decision)
            outcomes[rule.pk].append(_confirms(said, ontology.resolve(rule.decision)))
    return {rule: Proportion(sum(each), len(each)) for rule, each in outcomes.items()}


def _confirms(said: Decision, ruled: Decision) -> bool:
    if ruled.findings:
        return ruled.findings.keys() <= said.findings.keys()
    return same_labels(said, ruled)
