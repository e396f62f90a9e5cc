from typing import NamedTuple

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from catalog.exam_search import ExamFilter, find_exams
from catalog.forms import ExamFilterForm
from catalog.permissions import SEE_EXAMS
from catalog.sorting import shared_images
from common.forms import id_in
from corpus.attributes import spoken
from corpus.embargoes import visible_exams, withheld_splits
from corpus.formats.dicom_renditions import Rendition
from corpus.images import VIEWS, best_of_each_view
from corpus.models import Exam, Image, Report
from corpus.report_history import other_versions, report_status
from corpus.report_text.sentences import LABELLED_SECTIONS
from curation.labels.exam_details import attributes_of_exam
from curation.labels.naming import current_label_set
from curation.labels.provenance import OpenLabelSet
from curation.ontology.findings import Ontology
from curation.tagging.verdicts import find_verdicts
from jobs.models import Job
from training.blinding import model_is_visible
from training.scoring import stored_predictions
from validation.scores.exam_scores import outside_scores

PAGE_SIZE = 50
LIKELIEST = 6


class Piece(NamedTuple):
    """A sentence of a report with today's verdict, and the text between it and the one before."""

    before: str
    text: str = ""
    sentence: int = 0
    kind: str = "undecided"
    says: str = "undecided"


class ShownImage(NamedTuple):
    image: Image
    is_shared: bool
    why_unused: str  # if another image of its view is used in its place

    @property
    def name(self) -> str:
        return f"{self.image.view} {self.image.frontal_projection}".strip()


@requires(SEE_EXAMS)
def exam_list(request: DatasetRequest) -> HttpResponse:
    form = ExamFilterForm(request.dataset, request.GET)
    wanted = ExamFilter(**form.cleaned_data) if form.is_valid() else ExamFilter()
    exams = find_exams(
        request.user, request.dataset, wanted, id_in(request.GET, "after"), PAGE_SIZE + 1
    )
    context = {
        "form": form,
        "exams": exams[:PAGE_SIZE],
        "next": exams[PAGE_SIZE - 1].pk if len(exams) > PAGE_SIZE else None,
        "withheld": withheld_splits(request.user, request.dataset),
    }
    return render(request, "catalog/exams.html", context)


@requires(SEE_EXAMS)
def exam_page(request: DatasetRequest, exam_id: int) -> HttpResponse:
    dataset = request.dataset
    exam = get_object_or_404(visible_exams(request.user, dataset), pk=exam_id)
    audit(request.user, dataset, "exam viewed", exam=exam.pk)
    report = exam.reports.filter(is_current=True).first()
    context: dict[str, object] = {
        "exam": exam,
        "attributes": [(spoken(name), value) for name, value in exam.attribute_pairs.items()],
        "views": Image.View.values,
        "images": _shown_images(request, exam),
        "report": report,
        "status": report_status(exam),
        "pieces": _coloured(request, report) if report else [],
        "other_versions": other_versions(exam),
    }
    chosen = dataset.label_sets.filter(pk=id_in(request.GET, "label_set")).first()
    if label_set := chosen or current_label_set(dataset):
        opened = OpenLabelSet(label_set)
        labels = opened.labels(exam.pk)
        context["label_set"] = label_set
        context["outcome"] = opened.outcome(exam.pk)
        attributes = attributes_of_exam(label_set, exam.pk)
        context["positives"] = [
            ", ".join([opened.names[key], *filter(None, attributes.get(key, {}).values())])
            for key, label in labels.items()
            if label == 1
        ]
        context["decided"] = opened.sentences([exam.pk])[exam.pk]
    run = dataset.runs.filter(job__state=Job.State.DONE).first()
    if run and model_is_visible(request.user, dataset):
        predicted = sorted(stored_predictions(run, exam.pk).items(), key=lambda pair: -pair[1])
        context["run"] = run
        context["predicted"] = predicted[:LIKELIEST]
    if not request.is_blinded:
        context["outside_scores"] = outside_scores(exam)
    return render(request, "catalog/exam.html", context)


def _shown_images(request: DatasetRequest, exam: Exam) -> list[ShownImage]:
    images = exam.images_best_first
    best = best_of_each_view(images)
    shared = set(shared_images(request.user, request.dataset).filter(exam=exam))
    shown = []
    for image in images:
        why_unused = ""
        if image.view in VIEWS and image != best[image.view]:
            why_unused = f"a second {image.view} image"
            if image.rendition > best[image.view].rendition:
                why_unused = Rendition(image.rendition).description
        shown.append(ShownImage(image, image in shared, why_unused))
    return shown


def _coloured(request: DatasetRequest, report: Report) -> list[Piece]:
    places = list(report.occurrences.filter(section__in=LABELLED_SECTIONS).order_by("start"))
    ontology = Ontology(request.dataset)
    verdicts = find_verdicts(request.dataset, ontology, [place.sentence_id for place in places])
    pieces, done = [], 0
    for place in places:
        before, text = report.text[done : place.start], report.text[place.start : place.end]
        verdict = verdicts.get(place.sentence_id)
        if verdict and verdict.decision:
            kind = ontology.resolve(verdict.decision).kind
            says = ontology.describe(verdict.decision)
            pieces.append(Piece(before, text, place.sentence_id, kind, says))
        else:
            pieces.append(Piece(before, text, place.sentence_id))
        done = place.end
    return [*pieces, Piece(report.text[done:])]
