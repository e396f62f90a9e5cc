from accounts.models import Dataset
from catalog.goals.steps import Goal, Step, counted, url_in
from corpus.inventory import Counts
from curation.labels.label_counts import totals_of
from curation.visibility import Visible
from jobs.models import Job
from validation.reports.label_references import LABEL_SET
from validation.reports.references import KINDS

NAME = "Validate a model"
PURPOSE = "Learn whether a model works on your patients, and for whom it fails."
WALK_THROUGH = "validate-a-model"


def validating(visible: Visible, counts: Counts) -> Goal:
    if visible.is_blinded:
        reason = "It shows scores and labels, so it is closed while you are a reader in a study."
        return Goal(NAME, PURPOSE, WALK_THROUGH, [], closed_because=reason)
    dataset = visible.dataset
    report = _report(dataset)
    steps = [_import(dataset, counts), _reference(dataset, counts), _scores(dataset), report]
    return Goal(NAME, PURPOSE, WALK_THROUGH, steps, outcome=report)


def _import(dataset: Dataset, counts: Counts) -> Step:
    state = "A table of reports or labels is enough. No images are needed."
    if counts.exams:
        state = f"{counted(counts.exams, 'exam')} so far."
    return Step(
        "Import exams", state, "Import exams", url_in(dataset, "imports"), done=counts.exams > 0
    )


def _reference(dataset: Dataset, counts: Counts) -> Step:
    name, uploads = "Have answers to judge it by", url_in(dataset, "uploaded-references")
    ready = [kind.title.lower() for key, kind in KINDS.items() if _has_answers(dataset, key)]
    if ready:
        return Step(name, f"Ready: {', '.join(ready)}.", "Upload answers", uploads, done=True)
    state = "Build labels from the reports, or upload answers of your own."
    if counts.reports:
        url = url_in(dataset, "label-sets")
        return Step(name, state, "Build labels from the reports", url, for_curators=True)
    return Step(name, state, "Upload answers", uploads)


def _has_answers(dataset: Dataset, kind: str) -> bool:
    if kind == LABEL_SET:
        # One that was built before any tagging is empty.
        return any(totals_of(label_set).exams for label_set in dataset.label_sets.all())
    return KINDS[kind].choices(dataset).exists()


def _scores(dataset: Dataset) -> Step:
    name, url = "Add the model\u2019s scores", url_in(dataset, "models")
    models = dataset.models.filter(run=None).count()
    models += dataset.runs.filter(job__state=Job.State.DONE).count()
    if models:
        return Step(
            name, f"Readroom has the scores of {counted(models, 'model')}.", name, url, done=True
        )
    return Step(name, "Ask its maker for a table with a row for each exam.", name, url)


def _report(dataset: Dataset) -> Step:
    name = "Read the report"
    usable = dataset.validations.filter(job__state__in=[*Job.ACTIVE, Job.State.DONE])
    newest = usable.select_related("job", "model").first()
    if newest is None:
        state = "It gives accuracy by finding, subgroup and month."
        return Step(name, state, "Validate the model", url_in(dataset, "new-validation"))
    url = url_in(dataset, "validation", newest.pk)
    state = f"The newest is on {newest.model}." if newest.is_done else "It is being worked out."
    return Step(name, state, name, url, done=newest.is_done, for_curators=True)
