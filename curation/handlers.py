from curation.labels.label_sets import BUILD, build_label_set
from curation.labels.searches import SEARCH, run_search
from curation.refresh_requests import REFRESH, RERANK
from curation.tagging.refreshing import refresh_queue
from curation.tagging.reranking import rerank_queue
from curation.tagging.tag_import import IMPORT_TAGS, import_tags
from jobs.registry import KINDS, JobKind

KINDS[REFRESH] = JobKind("Refresh suggestions and queue", refresh_queue)
KINDS[RERANK] = JobKind("Bring the queue up to date", rerank_queue)
KINDS[BUILD] = JobKind("Build a label set", build_label_set)
KINDS[IMPORT_TAGS] = JobKind("Import tags, rules and ontology", import_tags)
KINDS[SEARCH] = JobKind("Search reports", run_search)
