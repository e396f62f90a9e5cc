from curation.label_sets import BUILD, build_label_set
from curation.refreshing import REFRESH, refresh_queue
from curation.searches import SEARCH, run_search
from jobs.registry import KINDS, JobKind

KINDS[REFRESH] = JobKind("Refresh suggestions and queue", refresh_queue)
KINDS[BUILD] = JobKind("Build a label set", build_label_set)
KINDS[SEARCH] = JobKind("Search reports", run_search)
