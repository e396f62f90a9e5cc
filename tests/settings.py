"""The site's settings in a throwaway home. DATABASE_URL chooses PostgreSQL."""

import atexit
import os
import shutil
import tempfile

os.environ["READROOM_HOME"] = tempfile.mkdtemp(prefix="readroom-tests-")
atexit.register(shutil.rmtree, os.environ["READROOM_HOME"], ignore_errors=True)

from readroom.settings import *  # noqa: E402, F403
from readroom.settings import DATABASES, READROOM_HOME  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because an in-memory database locks differently between threads.
    DATABASES["default"]["TEST"] = {"NAME": READROOM_HOME / "test.sqlite3"}
