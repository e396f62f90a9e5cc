from curation.cohorts.selecting import SELECT, select_exams
from jobs.registry import KINDS, JobKind

KINDS[SELECT] = JobKind("Select a cohort's exams", select_exams)
