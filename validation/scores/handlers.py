from jobs.registry import KINDS, JobKind
from validation.scores.import_jobs import import_scores, preview_scores, why_not_again
from validation.scores.importing import IMPORT, PREVIEW

KINDS[PREVIEW] = JobKind("Preview a table of scores", preview_scores, why_no_retry=why_not_again)
KINDS[IMPORT] = JobKind("Import a model's scores", import_scores, why_no_retry=why_not_again)
