from jobs.models import Queue
from jobs.registry import KINDS, JobKind
from training.heat_maps import EXPLAIN, explain_exam
from training.new_exams import PREDICT, score_upload, why_not_score_again
from training.refits import REFIT, launch_refit
from training.runs import TRAIN, why_not_resume
from training.training_job import train_run

KINDS[TRAIN] = JobKind("Train a model", train_run, Queue.GPU, why_no_retry=why_not_resume)
KINDS[REFIT] = JobKind("Launch a refit", launch_refit)
KINDS[EXPLAIN] = JobKind("Draw heat maps", explain_exam)
KINDS[PREDICT] = JobKind("Score new exams", score_upload, why_no_retry=why_not_score_again)
