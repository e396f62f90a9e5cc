from jobs.registry import KINDS, JobKind
from review.analysis import analyse_study
from review.drawing import draw_cases
from review.file_analysis import ANALYSE_FILE, analyse_file
from review.studies import ANALYSE, DRAW

KINDS[DRAW] = JobKind("Draw an evaluation set", draw_cases)
KINDS[ANALYSE] = JobKind("Compute agreement", analyse_study)
KINDS[ANALYSE_FILE] = JobKind("Analyse uploaded grades", analyse_file)
