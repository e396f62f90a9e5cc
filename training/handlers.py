from jobs.models import Queue
from jobs.registry import KINDS, JobKind
from training.new_exams import PREDICT, score_upload
from training.runs import TRAIN, train_run

KINDS[TRAIN] = JobKind("Train a model", train_run, Queue.GPU)
KINDS[PREDICT] = JobKind("Score new exams", score_upload)
