"""Who may do what in `review`. A page and its API operation name the same permission.

Those that are open to a blinded reader rely on `review.blinding`, study by study.
"""

from accounts.access import Permission
from accounts.models import Role

DESIGN_STUDIES = Permission([Role.ADMIN], open_while_blinded=True)
OPEN_AND_CLOSE_STUDIES = Permission([Role.ADMIN], open_while_blinded=True)
SEE_STUDY_RESULTS = Permission([Role.ADMIN], open_while_blinded=True)
SET_REFERENCES = Permission([Role.ADMIN], open_while_blinded=True)
# Nothing says which exams an uploaded file is about.
ANALYSE_GRADE_FILES = Permission([Role.ADMIN])
READ_CASES = Permission([Role.READER], open_while_blinded=True)
