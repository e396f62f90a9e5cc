"""Who may do what in `training`. A page and its API operation name the same permission.

`training.blinding` says what a blinded user may see of a run.
"""

from accounts.access import Permission
from accounts.models import Role

MANAGE_RUNS = Permission([Role.ADMIN], open_while_blinded=True)
SEE_RUNS = Permission([Role.ADMIN], open_while_blinded=True)
SEE_HEAT_MAPS = Permission([Role.CURATOR], open_while_blinded=True)
SEE_SUSPECT_LABELS = Permission([Role.CURATOR], open_while_blinded=True)
SEE_TEST_RESULTS = Permission([Role.ADMIN])
# Whether labels have changed, and how many exams a run would have, depend on every split.
REFIT_RUNS = Permission([Role.ADMIN])
ESTIMATE_RUNS = Permission([Role.ADMIN])
# A reader could upload a case that they have been shown.
SCORE_NEW_EXAMS = Permission([Role.ADMIN])
