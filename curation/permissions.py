"""Who may do what in `curation`. A page and its API operation name the same permission."""

from accounts.access import Permission
from accounts.models import Role

SEE_LABELS = Permission([Role.CURATOR], open_while_blinded=True)
BUILD_LABELS = Permission([Role.CURATOR], open_while_blinded=True)
DESCRIBE_LABELS = Permission([Role.CURATOR], open_while_blinded=True)
MARK_LABELS_CURRENT = Permission([Role.ADMIN], open_while_blinded=True)
DELETE_LABELS = Permission([Role.CURATOR], open_while_blinded=True)
EXPORT_LABELS = Permission([Role.ADMIN], open_while_blinded=True)
SEARCH_REPORTS = Permission([Role.CURATOR], open_while_blinded=True)
TAG_SENTENCES = Permission([Role.CURATOR], open_while_blinded=True)
SET_OVERLAP = Permission([Role.ADMIN], open_while_blinded=True)
IMPORT_TAGS = Permission([Role.ADMIN], open_while_blinded=True)
DECIDE_RULES = Permission([Role.CURATOR], open_while_blinded=True)
DESCRIBE_FINDINGS = Permission([Role.CURATOR], open_while_blinded=True)
MERGE_OR_RETIRE_FINDINGS = Permission([Role.ADMIN], open_while_blinded=True)
IMPORT_ONTOLOGY = Permission([Role.ADMIN], open_while_blinded=True)
# It follows the queue's order, which every split shapes.
SEE_FORECAST = Permission([Role.CURATOR])
# The file is whole or nothing, and holds sentences of every split.
EXPORT_TAGS = Permission([Role.ADMIN])
