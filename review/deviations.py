"""What departed from a study's protocol after it opened. Nothing here is ever taken back."""

from accounts.audit import audit
from accounts.models import User
from review.models import Deviation, Study


def list_deviation(
    study: Study, by: User | None, kind: Deviation.Kind, description: str, reason: str = ""
) -> Deviation:
    """Call it in the transaction that makes the change."""
    audit(by, study.dataset, "deviation listed", study=study.pk, kind=kind.value)
    return study.deviations.create(kind=kind, description=description, reason=reason, created_by=by)
