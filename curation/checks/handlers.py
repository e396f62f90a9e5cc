from curation.checks.drawing import DRAW_SAMPLE, draw_sample
from jobs.registry import KINDS, JobKind

KINDS[DRAW_SAMPLE] = JobKind("Draw reports for a label check", draw_sample)
