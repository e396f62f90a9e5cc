"""Sentences shown until 90% of Open-i's reports are covered, to a scripted tagger.

It accepts whatever the pages propose, and tags a sentence without a suggestion as neutral. A real
tagger also corrects and rejects, so this is a lower bound on real effort.
"""

import math
import uuid

import numpy as np

from benchmarks.scratch import f1_scores, open_i_reports  # isort: skip
from corpus.links import load_links
from curation.language.decisions import Decision, Kind
from curation.ontology.findings import Ontology
from curation.refresh_requests import refresh_if_due
from curation.rules import approval, evidence
from curation.tagging.queue import Selection, lease_next
from curation.tagging.tags import save_tags
from curation.tagging.verdict_arrays import verdict_arrays
from curation.tagging.verdicts import find_verdicts
from curation.visibility import Visible
from tests.database.building import build_labels, member, run_jobs


class Tagger:
    def __init__(self, name):
        self.dataset = open_i_reports(name)
        self.user = member(self.dataset, "scripted", "curator")
        self.visible = Visible(self.user, self.dataset)
        links = load_links(self.dataset)
        self.sentence_ids = links.sentence_ids
        self.links = links.matrix[np.diff(links.matrix.indptr) > 0]
        self.settled = np.zeros(len(self.sentence_ids), bool)
        self.shown = self.rules = 0

    def covered(self):
        return (self.links @ ~self.settled == 0).sum() >= math.ceil(0.9 * self.links.shape[0])

    def approve(self, rule):
        self.shown += len(evidence.sample_of(rule, self.visible))
        self.rules += 1
        approval.approve_rule(rule, self.user)
        run_jobs()
        ontology = Ontology(self.dataset)
        keys = [finding.key for finding in ontology.live]
        verdicts = verdict_arrays(find_verdicts(self.dataset, ontology), self.sentence_ids, keys)
        self.settled = ~verdicts.of_kind("") & ~verdicts.of_kind(Kind.AMBIGUOUS)

    def tag_next(self, order):
        [family] = lease_next(self.visible, Selection(order=order), [], 1)
        ids = [member.pk for member in family]
        decision = family[0].suggestion or Decision(Kind.NEUTRAL, {})
        self.shown += len(ids)
        save_tags(self.dataset, self.user, ids, decision, uuid.uuid4())
        self.settled[np.searchsorted(self.sentence_ids, ids)] = decision.kind != Kind.AMBIGUOUS

    def report(self, name):
        print(
            f"{name}: {self.shown} sentences, {self.rules} rules; {f1_scores(build_labels(self.dataset))}",
            flush=True,
        )


default = Tagger("default")
while not default.covered():
    if proposed := evidence.worth_reviewing(default.visible):
        default.approve(proposed[0])
    else:
        default.tag_next("coverage")
        refresh_if_due(default.dataset)
        run_jobs()
default.report("Default queue with proposed rules")

# The paper's method: filter out negative and neutral sentences, then tag by frequency.
paper = Tagger("frequency")
for rule in paper.dataset.rules.filter(origin__startswith="shipped:").exclude(kind=Kind.AMBIGUOUS):
    paper.approve(rule)
while not paper.covered():
    paper.tag_next("frequency")
paper.report("By frequency after the negative and neutral rules")
print(f"Ratio: {default.shown / paper.shown:.2f}")
