"""The classifier with the lexicon switched off, after 500 scripted tags in its own order.

The scripted tagger takes the least sure sentences of the train split, and tags each as the lexicon
reads it, or as neutral. The other splits' reports are scored against Open-i's MeSH codes. Set
READROOM_SENTENCE_ENCODER, or the classifier that needs no download is measured.
"""

import uuid

from benchmarks.scratch import f1_scores, open_i_reports  # isort: skip
from curation.language.decisions import Decision, Kind
from curation.refresh_requests import request_refresh
from curation.suggestions.source_order import set_source_order
from curation.suggestions.sources.configuration import sentence_encoder
from curation.suggestions.sources.interface import CLASSIFIER, LEXICON
from curation.suggestions.stored import decisions_by_source
from curation.tagging.tags import save_tags
from curation.visibility import Visible
from tests.database.building import build_labels, member, run_jobs

TAGS, TAGS_BETWEEN_ROUNDS = 500, 50
OTHER_SPLITS = ["validation", "test"]

dataset = open_i_reports("open-i")
tagger = member(dataset, "scripted", "curator")
print("Encoder:", sentence_encoder() or "none")
print("The lexicon:", f1_scores(build_labels(dataset, trust="suggestions"), OTHER_SPLITS))
states = dataset.sentence_states
every = list(states.values_list("pk", flat=True))
script = dict.fromkeys(every, Decision(Kind.NEUTRAL, {}))
script.update(decisions_by_source(dataset, every)[LEXICON])

set_source_order(dataset, None, [CLASSIFIER])
run_jobs()
for _ in range(TAGS // TAGS_BETWEEN_ROUNDS):
    untagged = states.filter(source="", reports_in_train__gt=0)
    for state in Visible(tagger, dataset).least_sure_first(untagged)[:TAGS_BETWEEN_ROUNDS]:
        save_tags(dataset, tagger, [state.pk], script[state.pk], uuid.uuid4())
    request_refresh(dataset, None)
    run_jobs()
labels = build_labels(dataset, trust="suggestions")
print(f"{dataset.tags.count()} tags and the classifier:", f1_scores(labels, OTHER_SPLITS))

unseen = list(states.filter(reports_in_train=0))
spoken = [state for state in unseen if state.suggestion]
print(f"Of {len(unseen)} sentences outside the train split, it speaks on {len(spoken)}.")
for low, high in ((0.5, 0.7), (0.7, 0.9), (0.9, 1.01)):
    if band := [state for state in spoken if low <= state.sureness < high]:
        expected = sum(state.sureness for state in band) / len(band)
        right = sum(s.suggested_findings.keys() == script[s.pk].findings.keys() for s in band)
        print(
            f"  {len(band)} with a mean sureness of {expected:.2f}: {right / len(band):.2f} as scripted"
        )
