import pytest
from django.core.exceptions import PermissionDenied

from accounts.access import Permission, enter
from accounts.models import Role
from catalog.datasets import create_dataset
from corpus.embargoes import impose_embargo, lift_embargoes
from tests.database.building import member


def test_a_new_permission_is_closed_to_a_blinded_reader_of_that_dataset_only(dataset, admin):
    new = Permission([Role.ADMIN])
    colleague = member(dataset, "colleague", "admin")
    member(create_dataset("Other", None), admin.username, "admin")
    impose_embargo("a study", admin, dataset, "test")

    with pytest.raises(PermissionDenied, match="reader in an open study"):
        enter(admin, "ward", new)
    assert enter(admin, "ward", Permission([Role.ADMIN], open_while_blinded=True)).is_blinded
    assert not enter(admin, "other", new).is_blinded
    assert not enter(colleague, "ward", new).is_blinded

    lift_embargoes("a study")
    assert not enter(admin, "ward", new).is_blinded
