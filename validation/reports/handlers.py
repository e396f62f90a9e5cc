from jobs.registry import KINDS, JobKind
from validation.reports import references
from validation.reports.evaluating import EVALUATE, evaluate, why_not_run_again
from validation.reports.label_references import LABEL_CHECK, LABEL_CHECKS, LABEL_SET, LABEL_SETS
from validation.reports.uploads import UPLOAD, UPLOADS

KINDS[EVALUATE] = JobKind("Validate a model", evaluate, why_no_retry=why_not_run_again)
references.KINDS.update({LABEL_SET: LABEL_SETS, LABEL_CHECK: LABEL_CHECKS, UPLOAD: UPLOADS})
