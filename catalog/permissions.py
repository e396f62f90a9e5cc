"""Who may do what in `catalog`. A page and its API operation name the same permission."""

from accounts.access import Permission
from accounts.models import Role

SEE_EXAMS = Permission([Role.CURATOR], open_while_blinded=True)
SORT_IMAGES = Permission([Role.CURATOR], open_while_blinded=True)
# Previews and rejected items show exams of any split.
IMPORT_EXAMS = Permission([Role.ADMIN])
# Both show images or sentences of any split.
TAKE_IN_IMAGES = Permission([Role.ADMIN])
SPLIT_AGAIN = Permission([Role.ADMIN])
# A removal tells which studies have drawn an exam.
REMOVE_PATIENTS = Permission([Role.ADMIN])
