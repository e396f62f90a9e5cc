from curation.label_sets import BUILD, build_label_set
from curation.refreshing import REFRESH, refresh_queue
from curation.searches import SEARCH, run_search
from curation.tag_files import IMPORT_TAGS, import_tags
from jobs.registry import KINDS, JobKind

KINDS[REFRESH] = JobKind("Refresh suggestions and queue", refresh_queue)
KINDS[BUILD] = JobKind("Build a label set", build_label_set)
KINDS[IMPORT_TAGS] = JobKind("Import tags, rules and ontology", import_tags)
KINDS[SEARCH] = JobKind("Search reports", run_search)
