"""Writing fetched exams, as an import writes its records."""

from catalog.dependants import used_by
from catalog.fetching.intake import Fetched
from catalog.fetching.wanted import wanted_exams
from corpus.deleting import delete_unneeded_files
from corpus.inventory import begin_change
from corpus.models import Import, Rejection
from corpus.storing import store_batch


def store_fetched(source: Import, batch: list[Fetched]) -> None:
    """Call it in a transaction."""
    begin_change(source.dataset)
    # An import may have given an exam images or another id meanwhile, and a study may show them.
    now = {exam.pk: exam for exam in wanted_exams([each.exam.pk for each in batch])}
    arrivals, overtaken, rejected = [], [], []
    for fetched in batch:
        exam = now.get(fetched.exam.pk)
        if exam and exam.exam_id == fetched.exam.exam_id:
            arrivals += [each for each in fetched.arrivals if each.images or exam.wants_report]
            rejected += [(exam.exam_id, cause) for cause in fetched.causes]
        else:
            overtaken += [image for each in fetched.arrivals for image in each.images]
    if arrivals:
        conflicts = store_batch(source, arrivals, used_by(source.dataset))
        rejected += [(each.item, each.cause) for each in conflicts]
    if overtaken:
        delete_unneeded_files(overtaken)
    Rejection.objects.bulk_create(
        Rejection(source=source, item=item, cause=cause) for item, cause in dict.fromkeys(rejected)
    )
    source.records_read += len(batch)
    source.save(update_fields=["records_read"])
