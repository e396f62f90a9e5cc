from django.db.models import Q, QuerySet

from accounts.models import AuditEvent, Dataset, User


def audit(user: User | None, dataset: Dataset | None, action: str, **details: object) -> None:
    """Record an event. Call it in the transaction that makes the change."""
    AuditEvent.objects.create(user=user, dataset=dataset, action=action, details=details)


def events_for(admin: User, dataset: Dataset) -> QuerySet[AuditEvent]:
    """Newest first. A site admin also sees those of no dataset, such as sign-ins."""
    own = Q(dataset=dataset) | Q(dataset=None) if admin.is_superuser else Q(dataset=dataset)
    return AuditEvent.objects.filter(own).select_related("user").order_by("-pk")
