"""Who may do what with models. All are closed while blinded: a table spans every split."""

from accounts.access import Permission
from accounts.models import Role

SEE_MODELS = Permission([Role.CURATOR])
MANAGE_MODELS = Permission([Role.ADMIN])
