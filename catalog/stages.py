"""Where a dataset stands along the loop, and what to do next."""

from typing import NamedTuple

from django.urls import reverse

from accounts.models import Dataset
from corpus.inventory import images_of, inventory_of
from corpus.models import Image
from curation.labels.label_sets import totals_of, why_stale
from curation.rules.approval import worth_reviewing
from curation.sentence_states import tagging_of
from curation.tagging.ranking import GOAL
from jobs.models import Job
from review.models import Study


class Stage(NamedTuple):
    name: str
    standing: str
    done: bool
    action: str
    url: str
    for_admins: bool = True
    share: float | None = None


def stages_of(dataset: Dataset, withheld: set[str]) -> list[Stage]:
    return [
        _ingest(dataset),
        _tag(dataset),
        _label(dataset, withheld),
        _train(dataset),
        *_review(dataset),
    ]


def _url(dataset: Dataset, route: str, *args: int) -> str:
    return reverse(route, args=[dataset.slug, *args])


def _ingest(dataset: Dataset) -> Stage:
    counts = inventory_of(dataset).counts
    exams, images = counts.get("exams", 0), counts.get("images", 0)
    standing = f"{exams:,} exams with {images:,} images" if exams else "No exams yet"
    if unsorted := images_of(dataset).filter(view=Image.View.UNKNOWN).count():
        standing += f"; the view of {unsorted:,} is unknown"
        return Stage("Ingest", standing, False, "Sort images", _url(dataset, "sort-images"), False)
    action = "Import more" if exams else "Import reports and images"
    return Stage("Ingest", standing, exams > 0, action, _url(dataset, "imports"))


def _tag(dataset: Dataset) -> Stage:
    coverage = tagging_of(dataset).coverage
    if not coverage.get("reports"):
        ready = dataset.label_sets.exists()
        standing = "No reports: the labels came ready" if ready else "No sentences yet"
        return Stage("Tag", standing, ready, "Tag sentences", _url(dataset, "tagger"), False)
    share = coverage["covered"] / coverage["reports"]
    standing = (
        f"{share:.0%} of reports fully covered; {coverage['undecided']:,} sentences undecided"
    )
    proposed = len(worth_reviewing(dataset))
    action, route = (
        (f"Review {proposed} proposed rules", "rules") if proposed else ("Tag sentences", "tagger")
    )
    done = share >= GOAL or not coverage["undecided"]
    return Stage("Tag", standing, done, action, _url(dataset, route), False, share)


def _label(dataset: Dataset, withheld: set[str]) -> Stage:
    newest, url = dataset.label_sets.first(), _url(dataset, "label-sets")
    if newest is None:
        return Stage("Label", "No label set yet", False, "Build a label set", url, False)
    standing = f"{newest}: {totals_of(newest, withheld)['exams']:,} exams"
    if stale := why_stale(newest):
        return Stage(
            "Label",
            f"{standing}. Stale after {', '.join(stale)}",
            False,
            "Regenerate it",
            url,
            False,
        )
    return Stage(
        "Label", standing, True, "See its table", _url(dataset, "label-set", newest.pk), False
    )


def _train(dataset: Dataset) -> Stage:
    if active := dataset.runs.filter(job__state__in=Job.ACTIVE).first():
        url = _url(dataset, "run", active.pk)
        return Stage(
            "Train",
            f"{active} is {active.job.state}",
            False,
            "Watch it train",
            url,
            True,
            active.job.progress,
        )
    if finished := dataset.runs.filter(job__state=Job.State.DONE).first():
        return Stage(
            "Train",
            f"{finished} has finished",
            True,
            "See its results",
            _url(dataset, "run", finished.pk),
        )
    return Stage("Train", "No model yet", False, "Launch a run", _url(dataset, "runs"))


def _review(dataset: Dataset) -> list[Stage]:
    closed = dataset.studies.filter(state=Study.State.CLOSED).count()
    if current := dataset.studies.exclude(state=Study.State.CLOSED).first():
        state = "open" if current.state == Study.State.OPEN else "a draft"
        read = Stage(
            "Read",
            f"{current} is {state}",
            False,
            "Go to the study",
            _url(dataset, "study", current.pk),
        )
    else:
        standing = "No study is open" if closed else "No reader study yet"
        read = Stage("Read", standing, closed > 0, "Design a study", _url(dataset, "new-study"))
    standing = (
        f"{closed} closed stud{'y' if closed == 1 else 'ies'}" if closed else "No closed study yet"
    )
    return [
        read,
        Stage(
            "Agree", standing, closed > 0, "See the agreement tables", _url(dataset, "agreement")
        ),
    ]
