"""Who may review errors. All is closed while blinded: it shows labels and scores of any split."""

from accounts.access import Permission
from accounts.models import Role

REVIEW_ERRORS = Permission([Role.CURATOR])
EXPORT_ERROR_MARKS = Permission([Role.ADMIN])
