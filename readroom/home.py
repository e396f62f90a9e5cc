"""The folder that holds a site's files, and the keys kept in it."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path


def prepare_home() -> Path:
    home = Path(os.environ.get("READROOM_HOME") or "~/.readroom").expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def stored_key(path: Path) -> str:
    """The key in `path`, made on first use and readable by its owner alone."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            # A link never overwrites, so processes that start together end with the same key.
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
