from jobs.models import Queue
from jobs.registry import KINDS, JobKind
from readroom.doctor.worker_job import CHECK_WORKER, check_worker

KINDS[CHECK_WORKER] = JobKind("Check the training worker", check_worker, Queue.GPU)
