"""Where a dataset stands along the loop, and what to do next."""

from typing import NamedTuple

from django.template.defaultfilters import pluralize
from django.urls import reverse

from accounts.models import Dataset
from catalog.sorting import visible_images
from corpus.inventory import counts_of
from corpus.models import Image
from curation.labels.label_counts import totals_of
from curation.labels.naming import current_label_set
from curation.labels.staleness import why_stale
from curation.rules.evidence import worth_reviewing
from curation.tagging.ranking import GOAL
from curation.visibility import Visible
from jobs.models import Job
from review.models import Study


class Stage(NamedTuple):
    name: str
    summary: str
    action: str
    url: str
    done: bool = False
    for_curators: bool = False  # The others are for admins alone.
    share: float | None = None


def stages_of(visible: Visible) -> list[Stage]:
    return [
        _ingest(visible),
        _tag(visible),
        _label(visible),
        _train(visible),
        _read(visible.dataset),
        _agree(visible.dataset),
    ]


def _url(dataset: Dataset, route: str, *args: int) -> str:
    return reverse(route, args=[dataset.slug, *args])


def _ingest(visible: Visible) -> Stage:
    dataset = visible.dataset
    counts = counts_of(dataset, visible.withheld)
    if not counts.exams:
        return Stage(
            "Ingest", "No exams yet", "Import reports and images", _url(dataset, "imports")
        )
    summary = f"{counts.exams:,} exams with {counts.images:,} images"
    if unsorted := visible_images(visible.user, dataset).filter(view=Image.View.UNKNOWN).count():
        summary += f"; the view of {unsorted:,} is unknown"
        url = _url(dataset, "sort-images")
        return Stage("Ingest", summary, "Sort images", url, for_curators=True)
    return Stage("Ingest", summary, "Import more", _url(dataset, "imports"), done=True)


def _tag(visible: Visible) -> Stage:
    dataset = visible.dataset
    coverage = visible.coverage()
    share = coverage.share_covered
    if share is None:
        done = dataset.label_sets.exists()
        summary = "No reports: the labels came ready" if done else "No sentences yet"
    else:
        done = share >= GOAL or not coverage.undecided
        summary = (
            f"{share:.0%} of reports fully covered; {coverage.undecided:,} sentences undecided"
        )
    if proposed := len(worth_reviewing(visible)):
        action = f"Review {proposed} proposed rule{pluralize(proposed)}"
        url = _url(dataset, "rules")
    else:
        action = "Tag sentences"
        url = _url(dataset, "tagger")
    return Stage("Tag", summary, action, url, done=done, for_curators=True, share=share)


def _label(visible: Visible) -> Stage:
    dataset = visible.dataset
    current = current_label_set(dataset)
    url = _url(dataset, "label-sets")
    if current is None:
        return Stage("Label", "No label set yet", "Build a label set", url, for_curators=True)
    summary = f"{current}: {totals_of(current, visible.withheld).exams:,} exams"
    if stale := why_stale(current, visible):
        summary += f". Stale after {', '.join(stale)}"
        return Stage("Label", summary, "Regenerate it", url, for_curators=True)
    url = _url(dataset, "label-set", current.pk)
    return Stage("Label", summary, "See its table", url, done=True, for_curators=True)


def _train(visible: Visible) -> Stage:
    dataset = visible.dataset
    if active := dataset.runs.filter(job__state__in=Job.ACTIVE).first():
        summary = f"{active} is {active.job.shown_state}"
        # How far a run has come depends on its results on the validation split.
        share = None if visible.is_blinded else active.job.progress
        url = _url(dataset, "run", active.pk)
        return Stage("Train", summary, "Watch it train", url, share=share)
    if finished := dataset.runs.filter(job__state=Job.State.DONE).first():
        url = _url(dataset, "run", finished.pk)
        return Stage("Train", f"{finished} has finished", "See its results", url, done=True)
    return Stage("Train", "No model yet", "Launch a run", _url(dataset, "runs"))


def _read(dataset: Dataset) -> Stage:
    if current := dataset.studies.exclude(state=Study.State.CLOSED).first():
        state = "open" if current.state == Study.State.OPEN else "a draft"
        url = _url(dataset, "study", current.pk)
        return Stage("Read", f"{current} is {state}", "Go to the study", url)
    done = dataset.studies.exists()
    summary = "No study is open" if done else "No reader study yet"
    return Stage("Read", summary, "Design a study", _url(dataset, "new-study"), done=done)


def _agree(dataset: Dataset) -> Stage:
    closed = dataset.studies.filter(state=Study.State.CLOSED).count()
    summary = "No closed study yet"
    if closed:
        summary = f"{closed} closed {pluralize(closed, 'study,studies')}"
    url = _url(dataset, "agreement")
    return Stage("Agree", summary, "See the agreement tables", url, done=closed > 0)
