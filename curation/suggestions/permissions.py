"""Who may see and steer the sources. Counts and costs cover every split, so no blinded user may."""

from accounts.access import Permission
from accounts.models import Role

SEE_SOURCES = Permission([Role.CURATOR])
TRAIN_CLASSIFIER = Permission([Role.CURATOR])
ORDER_SOURCES = Permission([Role.ADMIN])
ASK_LANGUAGE_MODEL = Permission([Role.ADMIN])
