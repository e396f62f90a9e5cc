"""Who may do what in `jobs`. A page and its API operation name the same permission."""

from accounts.access import Permission
from accounts.models import Role

# A job's step, progress, times, error, log and result may all depend on withheld data. The
# templates and the API's serializer show a blinded user only its title and state.
WATCH_JOBS = Permission([Role.CURATOR], open_while_blinded=True)
MANAGE_JOBS = Permission([Role.ADMIN], open_while_blinded=True)
