"""The share of sentences that go to a second tagger."""

from django.db import transaction

from accounts.audit import audit
from accounts.models import Dataset, User
from common.stale_forms import StaleForm
from curation.refresh_requests import request_refresh
from curation.sentence_states import lock_tagging


@transaction.atomic
def set_overlap(dataset: Dataset, by: User, percent: int, seen: str = "") -> None:
    """`seen` is the overlap that the page showed."""
    tagging = lock_tagging(dataset)
    if tagging.overlap_percent == percent:
        return
    if seen and seen != str(tagging.overlap_percent):
        raise StaleForm(
            f"Someone has set the overlap to {tagging.overlap_percent}% since you opened this "
            f"page, so nothing was saved. Save again if you still want {percent}%."
        )
    tagging.overlap_percent = percent
    tagging.save(update_fields=["overlap_percent"])
    audit(by, dataset, "overlap set", overlap_percent=percent)
    request_refresh(dataset, by)
