from curation.labels.label_sets import BUILD, build_label_set
from curation.labels.searches import SEARCH, run_search
from curation.refresh_requests import REFRESH, RERANK
from curation.suggestions.asking import ask_language_model
from curation.suggestions.classifying import CLASSIFY, Classified, classify
from curation.suggestions.questions import ASK, Asked, why_not_ask_again
from curation.suggestions.source_order import REORDER, reorder_sources
from curation.tagging.refreshing import refresh_queue
from curation.tagging.reranking import rerank_queue
from curation.tagging.tag_import import IMPORT_TAGS, import_tags
from jobs.registry import KINDS, JobKind

KINDS[REFRESH] = JobKind("Refresh suggestions and queue", refresh_queue)
KINDS[RERANK] = JobKind("Bring the queue up to date", rerank_queue)
KINDS[CLASSIFY] = JobKind("Train the classifier", classify, result=Classified)
KINDS[ASK] = JobKind(
    "Ask the language model", ask_language_model, result=Asked, why_no_retry=why_not_ask_again
)
# Alone, so that no label set is built from half of one order and half of another.
KINDS[REORDER] = JobKind("Put the sources in their new order", reorder_sources, runs_alone=True)
KINDS[BUILD] = JobKind("Build a label set", build_label_set)
KINDS[IMPORT_TAGS] = JobKind("Import tags, rules and ontology", import_tags)
KINDS[SEARCH] = JobKind("Search reports", run_search)
