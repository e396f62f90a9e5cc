from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from catalog.exam_search import ExamFilter, find_exams
from catalog.forms import ExamFilterForm
from catalog.permissions import SEE_EXAMS
from common.forms import id_in
from corpus.embargoes import visible_exams, withheld_splits
from corpus.models import Image, Report
from corpus.report_text.sentences import LABELLED_SECTIONS
from curation.labels.provenance import LABEL_WORDS, OpenLabelSet
from curation.ontology.findings import Ontology
from curation.tagging.verdicts import find_verdicts
from jobs.models import Job
from training.scoring import stored_predictions

PAGE_SIZE = 50
LIKELIEST = 6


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
        "views": Image.View.values,
        "pieces": report and _coloured(request, report),
        "earlier": exam.reports.filter(is_current=False).order_by("-pk"),
    }
    sets = dataset.label_sets
    if label_set := sets.filter(pk=id_in(request.GET, "label_set")).first() or sets.first():
        opened = OpenLabelSet(label_set)
        context |= {
            "label_set": label_set,
            "outcome": opened.outcome(exam.pk),
            "labels": [
                (opened.names[k], LABEL_WORDS[v])
                for k, v in opened.labels(exam.pk).items()
                if v == 1
            ],
            "decided": opened.sentences([exam.pk])[exam.pk],
        }
    if run := dataset.runs.filter(job__state=Job.State.DONE).first():
        predicted = sorted(stored_predictions(run, exam.pk).items(), key=lambda pair: -pair[1])
        context |= {"run": run, "predicted": predicted[:LIKELIEST]}
    return render(request, "catalog/exam.html", context)


def _coloured(request: DatasetRequest, report: Report) -> list[dict[str, object]]:
    """The report in pieces, each sentence with today's verdict."""
    places = list(report.occurrences.filter(section__in=LABELLED_SECTIONS).order_by("start"))
    ontology = Ontology(request.dataset)
    verdicts = find_verdicts(request.dataset, ontology, [place.sentence_id for place in places])
    pieces: list[dict[str, object]] = []
    done = 0
    for place in places:
        decision = verdicts[place.sentence_id].decision if place.sentence_id in verdicts else None
        pieces.append(
            {
                "before": report.text[done : place.start],
                "text": report.text[place.start : place.end],
                "sentence": place.sentence_id,
                "kind": ontology.resolve(decision).kind if decision else "undecided",
                "says": ontology.describe(decision) or "undecided",
            }
        )
        done = place.end
    return [*pieces, {"before": report.text[done:]}]
