"""Who may do what with label checks. All are closed while blinded: a sample spans every split."""

from accounts.access import Permission
from accounts.models import Role

CHECK_LABELS = Permission([Role.CURATOR])
EXPORT_SAMPLES = Permission([Role.ADMIN])
