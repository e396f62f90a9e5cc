from curation.checks.drawing import DRAW_SAMPLE, draw_sample
from curation.checks.quality import quality_in_markdown
from curation.labels import datasheets
from jobs.registry import KINDS, JobKind

KINDS[DRAW_SAMPLE] = JobKind("Draw reports for a label check", draw_sample)
datasheets.SECTIONS["Measured quality"] = quality_in_markdown
