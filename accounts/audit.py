from accounts.models import AuditEvent, Dataset, User


def audit(user: User | None, dataset: Dataset | None, action: str, **details: object) -> None:
    """Record an event. Call it in the transaction that makes the change."""
    AuditEvent.objects.create(user=user, dataset=dataset, action=action, details=details)
