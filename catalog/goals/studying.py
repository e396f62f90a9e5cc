from catalog.fetching.configuration import is_set_up
from catalog.goals.steps import Goal, Step, counted, imports_url, url_in
from catalog.sorting import visible_images
from corpus.inventory import Counts
from corpus.models import Image
from curation.visibility import Visible
from review.models import Study


def studying(visible: Visible, counts: Counts) -> Goal:
    study = visible.dataset.studies.first()  # the newest
    results = _results(visible, study)
    return Goal(
        "Run a reader study",
        "Have radiologists read blind, and compare them with a model, or with and without one.",
        "run-a-reader-study",
        [_images(visible, counts), _design(visible, study), _reading(visible, study), results],
        outcome=results,
    )


def _images(visible: Visible, counts: Counts) -> Step:
    dataset, name = visible.dataset, "Import images"
    if not counts.images and counts.exams and is_set_up():
        state = "They can come from the PACS, for the exams that you choose."
        return Step(name, state, "Fetch images", url_in(dataset, "fetch"))
    if not counts.images:
        return Step(name, "DICOM files or pictures will do.", name, imports_url(visible))
    state = f"{counted(counts.images, 'image')} so far."
    unsorted = visible_images(visible.user, dataset).filter(view=Image.View.UNKNOWN).count()
    if not unsorted:
        return Step(name, state, name, imports_url(visible), done=True)
    # A study can go ahead on those whose view is known.
    state += f" {unsorted:,} must be sorted into frontal and lateral before they can be used."
    url, some_known = url_in(dataset, "sort-images"), unsorted < counts.images
    return Step(name, state, "Sort the images", url, done=some_known, for_curators=True)


def _design(visible: Visible, study: Study | None) -> Step:
    name = "Design the study"
    if study is None:
        url = url_in(visible.dataset, "new-study")
        return Step(name, "Choose the findings, the cases and the readers.", name, url)
    url = url_in(visible.dataset, "study", study.pk)
    if study.state == Study.State.DRAFT:
        return Step(name, f"“{study}” is a draft.", "Finish the design", url)
    return Step(name, f"“{study}” has been opened.", name, url, done=True)


def _reading(visible: Visible, study: Study | None) -> Step:
    name = "Let the readers read"
    if study is None or study.state == Study.State.DRAFT:
        return Step(name, "They need only a browser.", "", "")
    people = study.assignments.filter(replaced_at=None)
    finished, everyone = people.exclude(signed_off_at=None).count(), people.count()
    url = url_in(visible.dataset, "study", study.pk)
    state = f"{finished} of {everyone} have finished."
    if others := visible.dataset.studies.filter(state=Study.State.OPEN).exclude(pk=study.pk):
        state += f" Still open: {', '.join(f'“{other}”' for other in others)}."
    if study.state == Study.State.CLOSED:
        return Step(name, state, name, url, done=True)
    action = "Close the study" if finished == everyone else "See who is behind"
    return Step(name, state, action, url)


def _results(visible: Visible, study: Study | None) -> Step:
    name = "Read the results"
    if study is None or study.state != Study.State.CLOSED:
        return Step(name, "They appear when the study is closed.", "", "")
    url = url_in(visible.dataset, "study-results", study.pk)
    return Step(name, "They download as a report for a journal.", name, url, done=True)
