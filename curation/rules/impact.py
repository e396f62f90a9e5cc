"""What each rule decides, or would: how many sentences and exams, and a sample of them."""

from collections import defaultdict
from collections.abc import Container

import numpy as np
from django.db.models import Q

from accounts.models import Dataset
from corpus.links import SPLITS, Ids, Links, places_in
from curation.figures import Impact, SplitCounter, choices_of_splits, key_of
from curation.language.decisions import Decision
from curation.models import Rule
from curation.rules.deciding import Matched, rules_decide, same_labels, sentences_by_matches

SAMPLE_SIZE = 10
MEASURED_FIELDS = ("impact", "impact_without", "samples")
GOLDEN_RATIO_BITS = np.uint64(0x9E3779B97F4A7C15)


def measure_rules(
    dataset: Dataset, links: Links, counter: SplitCounter, tagged: Container[int]
) -> list[Rule]:
    """The rules with their `MEASURED_FIELDS` set, each beside the other approved ones."""
    rules = list(dataset.rules.exclude(state=Rule.State.REVOKED).exclude(matched_with=""))
    decisions = {rule.pk: rule.decision for rule in rules}
    approved = {rule.pk for rule in rules if rule.state == Rule.State.APPROVED}
    beside = {rule.pk: approved - {rule.pk, rule.replaces_id} for rule in rules}
    decided: dict[int, list[int]] = defaultdict(list)
    matched: dict[int, list[int]] = defaultdict(list)
    for matches, alike in sentences_by_matches(decisions, Q()):
        untagged = [pk for pk in alike if pk not in tagged]
        for match in matches:
            matched[match.rule] += alike
            others = [other for other in matches if other.rule in beside[match.rule]]
            if _makes_a_difference(match, others, decisions):
                decided[match.rule] += untagged

    by_sentence = links.matrix.tocsc()
    for rule in rules:
        matching, _ = places_in(links.sentence_ids, np.array(matched[rule.pk], np.int64))
        deciding, _ = places_in(links.sentence_ids, np.array(decided[rule.pk], np.int64))
        exams = np.unique(by_sentence[:, deciding].indices)
        impacts = {
            key_of(withheld): Impact(
                matches=counter.sentences(matching, withheld),
                sentences=counter.sentences(deciding, withheld),
                exams=counter.exams(exams, withheld),
            ).model_dump()
            for withheld in [(), *choices_of_splits()]
        }
        rule.impact = impacts.pop(key_of(()))
        rule.impact_without = impacts
        rule.samples = {
            split: draw_sample(links.sentence_ids[deciding[reports[deciding] > 0]])
            for split, reports in zip(SPLITS, counter.reports, strict=True)
        }
    return rules


def _makes_a_difference(
    match: Matched, others: list[Matched], decisions: dict[int, Decision]
) -> bool:
    with_it = rules_decide([*others, match], decisions)
    without = rules_decide(others, decisions)
    if with_it is None:
        return False
    return without is None or not same_labels(with_it[1], without[1])


def draw_sample(sentence_ids: Ids | list[int]) -> list[int]:
    """Those whose ids hash lowest. So a draw from each split's sample is a draw from them all."""
    ids = np.array(sentence_ids, np.uint64)
    return ids[np.argsort(ids * GOLDEN_RATIO_BITS)[:SAMPLE_SIZE]].tolist()
