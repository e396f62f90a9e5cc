from readroom.settings import *  # noqa: F403
from readroom.settings import INSTALLED_APPS

INSTALLED_APPS.append("tests.site.endless")
