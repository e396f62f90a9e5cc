"""Who may do what in `accounts`. A page and its API operation name the same permission."""

from accounts.access import Permission
from accounts.models import Role

ENTER_DATASET = Permission(list(Role), open_while_blinded=True)
MANAGE_PEOPLE = Permission([Role.ADMIN], open_while_blinded=True)
# Events name exams and reference answers.
READ_AUDIT_LOG = Permission([Role.ADMIN])
