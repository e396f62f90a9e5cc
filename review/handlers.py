from jobs.registry import KINDS, JobKind
from review.analysis import analyse_study
from review.drawing import draw_cases
from review.file_analysis import ANALYSE_FILE, AnalysedFile, analyse_file, why_not_read_again
from review.studies import ANALYSE, DRAW, why_not_run_again
from review.validation_references import STUDIES, STUDY
from validation.reports import references

KINDS[DRAW] = JobKind("Draw an evaluation set", draw_cases, why_no_retry=why_not_run_again)
KINDS[ANALYSE] = JobKind("Compute agreement", analyse_study, why_no_retry=why_not_run_again)
KINDS[ANALYSE_FILE] = JobKind(
    "Analyse uploaded grades", analyse_file, result=AnalysedFile, why_no_retry=why_not_read_again
)
references.KINDS[STUDY] = STUDIES
