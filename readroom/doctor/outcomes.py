"""What one check found."""

from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, computed_field

from common.refusal import Refusal

# It says what it found, or gives None for a service that is not set up. It raises Refusal or
# Caution with the cause and the way out.
Probe = Callable[[], str | None]


class Caution(Exception):
    """Readroom works all the same, but someone should know."""


class Check(BaseModel):
    name: str
    state: Literal["passed", "warning", "failed", "not set up"]
    message: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return self.state != "failed"

    @property
    def parts(self) -> list[str]:
        """Of the message. Every second one is a command."""
        return self.message.split("`")


def run_check(name: str, probe: Probe) -> Check:
    try:
        found = probe()
    except Caution as caution:
        return Check(name=name, state="warning", message=str(caution))
    except Refusal as refusal:
        return Check(name=name, state="failed", message=str(refusal))
    except Exception as error:  # One broken part must not hide the others. It may quote a secret.
        message = f"The check itself failed, with {type(error).__name__}."
        return Check(name=name, state="failed", message=message)
    if found is None:
        return Check(name=name, state="not set up", message="Readroom works without it.")
    return Check(name=name, state="passed", message=found)


def verdict(checks: list[Check]) -> str:
    failed = [check.name for check in checks if check.state == "failed"]
    warned = [check.name for check in checks if check.state == "warning"]
    sentences = [f"Failed: {', '.join(failed)}." if failed else "Nothing failed."]
    if warned:
        sentences.append(f"Worth a look: {', '.join(warned)}.")
    return " ".join(sentences)
