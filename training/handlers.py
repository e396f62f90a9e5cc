from jobs.models import Queue
from jobs.registry import KINDS, JobKind
from training.runs import TRAIN, train_run

KINDS[TRAIN] = JobKind("Train a model", train_run, Queue.GPU)
