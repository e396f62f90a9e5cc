from catalog.goals.steps import Goal, Step, counted, imports_url, url_in
from corpus.inventory import Counts
from curation.labels.label_counts import totals_of
from curation.labels.naming import current_label_set
from curation.labels.staleness import why_stale
from curation.labels.wording import plain_changes
from curation.models import LabelSet
from curation.rules.evidence import worth_reviewing
from curation.tagging.ranking import GOAL
from curation.visibility import Visible
from jobs.models import Job


def labelling(visible: Visible, counts: Counts) -> Goal:
    current = current_label_set(visible.dataset)
    labels = _build(visible, current)
    if current and not counts.reports:
        # Labels that came ready leave nothing to tag, and no report to check them against.
        steps = [labels]
    else:
        steps = [_import(visible, counts), _tag(visible), labels, _check(visible)]
    return Goal(
        "Label an archive",
        "Turn free-text reports into labels, by tagging each sentence once.",
        "label-an-archive",
        [*steps, _train(visible)],
        outcome=labels,
    )


def _import(visible: Visible, counts: Counts) -> Step:
    url = imports_url(visible)
    state = f"{counted(counts.reports, 'report')} so far." if counts.reports else "A table will do."
    return Step("Import reports", state, "Import reports", url, done=counts.reports > 0)


def _tag(visible: Visible) -> Step:
    coverage = visible.coverage()
    share = coverage.share_covered
    if share is None:
        state, done = "A few hundred sentences cover most reports.", False
    else:
        state = f"{share:.0%} of reports are fully decided. Aim for {GOAL:.0%}."
        done = share >= GOAL or not coverage.undecided
    if proposed := len(worth_reviewing(visible)):
        action, route = f"Review {counted(proposed, 'proposed rule')}", "rules"
    else:
        action, route = "Tag sentences", "tagger"
    url = url_in(visible.dataset, route)
    return Step("Tag sentences", state, action, url, done=done, for_curators=True, share=share)


def _build(visible: Visible, current: LabelSet | None) -> Step:
    name, url = "Build the labels", url_in(visible.dataset, "label-sets")
    if current is None:
        return Step(name, "It takes seconds, and can be done again.", name, url, for_curators=True)
    if changes := why_stale(current, visible):
        state = f"They are out of date after {', '.join(plain_changes(changes))}."
        return Step(name, state, "Build the labels again", url, for_curators=True)
    exams = totals_of(current, visible.withheld).exams
    # A blinded reader may see none of a label set that has many.
    if not exams and not visible.is_blinded:
        state = "They cover no exam. Tag more sentences, or count suggestions too."
        return Step(name, state, "Build the labels again", url, for_curators=True)
    state = f"They cover {counted(exams, 'exam')}."
    url = url_in(visible.dataset, "label-set", current.pk)
    return Step(name, state, "See the labels", url, done=True, for_curators=True)


def _check(visible: Visible) -> Step:
    dataset, name = visible.dataset, "Check the labels"
    if visible.is_blinded:
        return Step(name, "This waits until your reading has ended.", "", "", optional=True)
    checks = dataset.label_checks
    if check := checks.filter(closed_at=None).first():
        url = url_in(dataset, "label-check", check.pk)
        return Step(name, f"“{check}” is open.", "Read its reports", url, for_curators=True)
    if check := checks.first():
        url, state = url_in(dataset, "label-check", check.pk), f"“{check}” has measured them."
        return Step(name, state, "See how right they are", url, done=True, for_curators=True)
    state = "Reading a sample of reports shows how right they are."
    return Step(name, state, name, url_in(dataset, "label-checks"), for_curators=True)


def _train(visible: Visible) -> Step:
    dataset, name = visible.dataset, "Train a model"
    if active := dataset.runs.filter(job__state__in=Job.ACTIVE).first():
        # How far a run has come depends on its results on the validation split.
        share = None if visible.is_blinded else active.job.progress
        state, url = f"{active} is {active.job.shown_state}.", url_in(dataset, "run", active.pk)
        return Step(name, state, "Watch it train", url, optional=True, share=share)
    if finished := dataset.runs.filter(job__state=Job.State.DONE).first():
        url = url_in(dataset, "run", finished.pk)
        return Step(
            name, f"{finished} has finished.", "See its results", url, done=True, optional=True
        )
    return Step(name, "This needs the images too.", name, url_in(dataset, "runs"), optional=True)
