"""Who may do what in `accounts`. A page and its API operation name the same permission."""

from django.core.exceptions import PermissionDenied

from accounts.access import Permission
from accounts.models import Role, User

ENTER_DATASET = Permission(list(Role), open_while_blinded=True)
MANAGE_PEOPLE = Permission([Role.ADMIN], open_while_blinded=True)
# Events name exams and reference answers.
READ_AUDIT_LOG = Permission([Role.ADMIN])


def require_site_admin(user: User) -> None:
    """For creating a dataset, which no role in another one allows."""
    if not user.is_superuser:
        raise PermissionDenied("Only a site admin can create a dataset.")
