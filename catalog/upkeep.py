"""The kinds of job that start by themselves, and so must not make an undo or a removal refuse."""

from curation.refresh_requests import REFRESH, RERANK
from curation.suggestions.classifying import CLASSIFY
from curation.suggestions.questions import ASK
from curation.suggestions.source_order import REORDER

UPKEEP = (REFRESH, RERANK, CLASSIFY, ASK, REORDER)
