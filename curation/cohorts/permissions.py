"""Who may do what with cohorts. All are closed while blinded: a flow counts every split."""

from accounts.access import Permission
from accounts.models import Role

SEE_COHORTS = Permission([Role.CURATOR])
DEFINE_COHORTS = Permission([Role.CURATOR])
EXPORT_COHORTS = Permission([Role.ADMIN])
SEE_OVERLAP_WITH_RUNS = Permission([Role.ADMIN])
