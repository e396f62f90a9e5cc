"""Which sources a dataset uses, and which of them leads where several speak."""

from django.db import transaction
from django.db.models import Q
from more_itertools import chunked

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of
from curation.ontology.findings import Ontology
from curation.refresh_requests import request_refresh
from curation.sentence_states import lock_tagging, tagging_of
from curation.suggestions.sources.interface import SOURCE_TITLES
from curation.suggestions.stored import store_suggestions
from curation.suggestions.suggesting import BATCH_SIZE
from jobs.claims import Claim
from jobs.dispatch import send_once
from jobs.registry import Publish
from jobs.results import JobResult

REORDER = "reorder-sources"


@transaction.atomic
def set_source_order(dataset: Dataset, by: User | None, order: list[str], seen: str = "") -> None:
    if not order or len(set(order)) < len(order) or not set(order) <= SOURCE_TITLES.keys():
        raise Refusal("Choose at least one source, and none twice.")
    tagging = lock_tagging(dataset)
    if tagging.source_order == order:
        return
    require_unchanged(seen, version_of(tagging.source_order), "The order of the sources")
    tagging.source_order = order
    tagging.save(update_fields=["source_order"])
    audit(by, dataset, "sources ordered", order=order)
    send_once(REORDER, dataset, by)


def reorder_sources(claim: Claim) -> Publish:
    """No source reads anything again, since what each has said is stored."""
    dataset = claim.dataset
    ontology = Ontology(dataset)
    is_settled = Q(suggested_by__in=["", *tagging_of(dataset).source_order], other_suggestions=[])
    ids = list(dataset.sentence_states.exclude(is_settled).values_list("pk", flat=True))
    for number, batch in enumerate(chunked(ids, BATCH_SIZE)):
        claim.progress("Choosing among suggestions", number * BATCH_SIZE / len(ids))
        store_suggestions(claim, ontology, dict.fromkeys(batch))

    def publish() -> JobResult:
        request_refresh(dataset, claim.job.created_by)
        return JobResult()

    return publish
