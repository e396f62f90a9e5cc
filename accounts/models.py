import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """`is_superuser` marks a site admin, who creates datasets and is an admin of each."""

    is_simulated = models.BooleanField(default=False)  # its username must say so too
    uid = models.UUIDField(default=uuid.uuid4, unique=True)  # follows their tags to other sites


class Dataset(models.Model):
    slug = models.SlugField(max_length=100, unique=True, allow_unicode=True)
    name = models.CharField(max_length=100)
    is_synthetic = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    ADMIN = "admin", "Admin: runs the project, and may tag"
    CURATOR = "curator", "Curator: tags sentences and sees reports"
    READER = "reader", "Reader: grades cases blind"


class Membership(models.Model):
    """One role of one person in one dataset. A person may hold several."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["dataset", "user", "role"], name="one_row_per_role"),
        )


class Invitation(models.Model):
    """A one-time link that sets `user`'s password or, with no user, creates the first admin."""

    token_hash = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="invitations")
    expires_at = models.DateTimeField()


class Token(models.Model):
    """A personal key to the API, with all its owner's roles. Only its hash is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    secret_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ("-pk",)


class AuditEvent(models.Model):
    """Who did what. `user` is empty for the command line, and `details` holds no patient data."""

    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=50)
    details = models.JSONField(default=dict)


class SentForm(models.Model):
    """A form that has been acted on. See `accounts.repeated_forms`."""

    digest = models.CharField(max_length=64, primary_key=True)
    led_to = models.TextField(blank=True)  # empty until the first copy has been answered
    sent_at = models.DateTimeField(auto_now_add=True, db_index=True)
