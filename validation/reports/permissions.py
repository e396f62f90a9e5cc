"""Who may do what with validations. All are closed while blinded: one can span every split."""

from accounts.access import Permission
from accounts.models import Role

SEE_VALIDATIONS = Permission([Role.CURATOR])
MANAGE_VALIDATIONS = Permission([Role.ADMIN])
