"""Refusing a form whose object has changed since its page was drawn.

The page carries `version_of` what it showed, in a hidden field named `seen`. The function that
makes the change locks the object, and calls `require_unchanged` before it writes.
"""

import hashlib
import json

from common.refusal import Refusal


class StaleForm(Refusal):
    """Show the form again with what was typed, beside what is stored now and with its version."""


def version_of(*shown: object) -> str:
    content = json.dumps(shown, sort_keys=True, default=str)
    return hashlib.blake2b(content.encode(), digest_size=8).hexdigest()


def require_unchanged(seen: str | None, version: str, what: str) -> None:
    """A caller that has shown nothing, such as a command, passes no `seen`."""
    if seen and seen != version:
        raise StaleForm(
            f"{what} has changed since you opened this page, so nothing was saved. "
            "Check how it stands now, and save again if you still want to."
        )
