"""Who may do what in `jobs`. A page and its API operation name the same permission."""

from accounts.access import Permission
from accounts.models import Role

WATCH_JOBS = Permission([Role.CURATOR], open_while_blinded=True)
MANAGE_JOBS = Permission([Role.ADMIN], open_while_blinded=True)
