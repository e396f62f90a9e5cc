"""One stage of `benchmarks.scale`, on the site that the environment names."""

import django

django.setup()

import csv
import resource
import shutil
import sys
import time
import uuid

from django.conf import settings
from django.db import connection
from django.utils import timezone

from accounts.datasets import dataset_named
from benchmarks import scale_web
from catalog.datasets import create_dataset
from catalog.importing import create_import, start_import
from common.commands import prepare_database
from corpus.formats.records import ReadOptions
from corpus.links import links_folder
from curation.labels.label_exports import labels_csv
from curation.labels.label_sets import label_job
from curation.language.decisions import Decision
from curation.models import Tag
from curation.refresh_requests import REFRESH, RERANK
from curation.rules.evidence import worth_reviewing
from curation.tagging.tag_files import export_tags
from curation.tagging.tags import save_tags
from curation.visibility import Visible
from jobs.dispatch import create_job
from jobs.terminal import run_here
from tests.database.building import member

TABLE = settings.READROOM_HOME.parent / "reports.csv"
TAGS = 20_000


def timed(what, work):
    started = time.perf_counter()
    work()
    seconds = time.perf_counter() - started
    processes = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = sum(resource.getrusage(each).ru_maxrss for each in processes) / 1024
    print(f"{what}: {seconds:.2f} s; peak {peak:.0f} MB", flush=True)
    return seconds


def ingest():
    prepare_database()
    job, _ = start_import(
        create_import(create_dataset("large", None), [TABLE], ReadOptions()), None
    )
    own = timed("ingest", lambda: run_here(job))
    import spacy  # Only now, or its memory would count as ours.

    sentencizer = spacy.blank("en")
    sentencizer.add_pipe("sentencizer")
    with TABLE.open(newline="") as file:
        texts = (row[-1] for row in csv.reader(file))
        bare = timed(
            "spaCy's sentencizer", lambda: sum(len(list(d.sents)) for d in sentencizer.pipe(texts))
        )
    print(
        f"ingest takes {own / bare:.2f} times as long; {job.dataset.sentences.count():,} sentences"
    )


def suggest():
    job = dataset_named("large").jobs.get(kind=REFRESH)
    timed("first suggestions, search index and queue", lambda: run_here(job))


def decide():
    """As in a project under way: every proposed rule approved, and the commonest sentences tagged."""
    dataset = dataset_named("large")
    lead = member(dataset, "scripted-lead", "admin")
    proposed = worth_reviewing(Visible(lead, dataset))
    dataset.rules.filter(pk__in=[rule.pk for rule in proposed]).update(
        state="approved", decided_by=lead
    )
    Tag.objects.bulk_create(
        Tag(
            dataset=dataset,
            sentence_id=each.pk,
            user=lead,
            key=uuid.uuid4(),
            **each.suggestion._asdict(),
        )
        for each in dataset.sentence_states.exclude(suggested_kind="").order_by("-reports")[:TAGS]
    )
    timed("refresh after that", lambda: run_here(create_job(REFRESH, dataset, None)))
    timed("refresh with nothing new", lambda: run_here(create_job(REFRESH, dataset, None)))
    if connection.vendor == "postgresql":  # Autovacuum would, within minutes.
        connection.cursor().execute("VACUUM ANALYZE")


def rerank():
    """From a tag, or a decision on a rule, to a current queue."""
    dataset = dataset_named("large")
    lead = member(dataset, "scripted-lead", "admin")
    head = dataset.sentence_states.filter(wants_tag=True).exclude(reports=0).order_by("rank")
    for pk in list(head.values_list("pk", flat=True)[:25]):
        save_tags(dataset, lead, [pk], Decision("neutral", {}), uuid.uuid4())
    timed("queue after 25 tags", lambda: run_here(create_job(RERANK, dataset, None)))
    approved = sorted(dataset.rules.filter(state="approved"), key=lambda r: r.impact["sentences"])
    for size, rule in (("median", approved[len(approved) // 2]), ("largest", approved[-1])):
        for state in ("revoked", "approved"):
            dataset.rules.filter(pk=rule.pk).update(state=state, decided_at=timezone.now())
            what = (
                f"queue after the {size} rule ({rule.impact['sentences']:,} sentences) is {state}"
            )
            timed(what, lambda: run_here(create_job(RERANK, dataset, None)))


def labels_cold():
    dataset = dataset_named("large")
    shutil.rmtree(links_folder(dataset))
    timed("label set, cold", lambda: run_here(label_job(dataset, None)))


def labels_warm():
    dataset = dataset_named("large")
    for trust in ("people", "suggestions"):
        job = label_job(dataset, None, trust=trust)
        timed(f"label set, warm, from {trust}", lambda job=job: run_here(job))


def exports():
    dataset = dataset_named("large")
    timed(f"export {dataset.tags.count():,} tags", lambda: sum(map(len, export_tags(dataset))))
    timed("export labels", lambda: sum(map(len, labels_csv(dataset.label_sets.first()))))


def web():
    scale_web.measure(dataset_named("large"))


globals()[sys.argv[1]]()
