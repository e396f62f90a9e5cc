from corpus.ingest import IMPORT, run_import
from jobs.registry import KINDS, JobKind

KINDS[IMPORT] = JobKind("Import exams", run_import)
