import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """`is_superuser` marks a site admin, who creates datasets and is an admin of each."""

    is_simulated = models.BooleanField(default=False)  # its username must say so too
    uid = models.UUIDField(default=uuid.uuid4, unique=True)  # follows their tags to other sites

    @property
    def has_identity(self) -> bool:
        """Whether they sign in through the provider."""
        return hasattr(self, "identity")

    @property
    def is_invited(self) -> bool:
        """They have no way in but a link."""
        return not self.has_usable_password() and not self.has_identity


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
    # Either or both. A role that only a group gave goes when the person leaves that group.
    by_admin = models.BooleanField(default=True)
    by_group = models.BooleanField(default=False)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["dataset", "user", "role"], name="one_row_per_role"),
        )


class Identity(models.Model):
    """Who an account's owner is at the sign-in provider. Unlike a name, it never changes hands."""

    user = models.OneToOneField(User, models.CASCADE, related_name="identity")
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)
    description = models.CharField(max_length=300, blank=True)  # the provider's name and e-mail
    is_site_admin_by_group = models.BooleanField(default=False)
    confirmed_at = models.DateTimeField()  # the last sign-in there

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_per_identity"),
        )


class Invitation(models.Model):
    """A one-time link that hands over `user`'s account or, with no user, makes the first admin."""

    token_hash = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="invitations")
    expires_at = models.DateTimeField()
    issued_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    only_signs_in = models.BooleanField(default=False)  # once, and changes nothing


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
