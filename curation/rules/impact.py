"""How many sentences and exams each rule changes, or would change."""

from collections import defaultdict
from collections.abc import Container

import numpy as np
from django.db.models import Q

from accounts.models import Dataset
from corpus.links import Links, places_in
from curation.models import Rule
from curation.rules.deciding import rules_decide, sentences_by_matches


def rule_impacts(dataset: Dataset, links: Links, tagged: Container[int]) -> list[Rule]:
    """Each rule with its `impact`: what it changes, or would, beside the other approved ones."""
    rules = list(dataset.rules.exclude(state=Rule.State.REVOKED).exclude(matched_with=""))
    decisions = {rule.pk: rule.decision for rule in rules}
    approved = {rule.pk for rule in rules if rule.state == Rule.State.APPROVED}
    changes: dict[int, list[int]] = defaultdict(list)
    matched: dict[int, int] = defaultdict(int)
    for matches, alike in sentences_by_matches(decisions, Q()):
        open_ones = [pk for pk in alike if pk not in tagged]
        for match in matches:
            matched[match.rule] += len(alike)
            others = [m for m in matches if m.rule in approved and m is not match]
            with_it, without = (
                rules_decide([*others, match], decisions),
                rules_decide(others, decisions),
            )
            if with_it and (without is None or with_it[1].findings != without[1].findings):
                changes[match.rule] += open_ones

    by_sentence = links.matrix.tocsc()
    for rule in rules:
        places, _ = places_in(links.sentence_ids, np.array(changes[rule.pk], np.int64))
        exams = len(np.unique(by_sentence[:, places].indices))
        rule.impact = {"matches": matched[rule.pk], "sentences": len(places), "exams": exams}
    return rules
