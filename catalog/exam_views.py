from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from accounts.models import Role
from common.forms import id_in, words_in
from corpus.embargoes import visible_exams, withheld_splits
from corpus.formats.sentences import LABELLED_SECTIONS
from corpus.images import ENCODERS, image_response
from corpus.models import Image, Report, Split
from curation.ontology import Ontology
from curation.provenance import LABEL_WORDS, OpenLabelSet
from curation.verdicts import find_verdicts


@requires(Role.CURATOR)
def exam_list(request: DatasetRequest) -> HttpResponse:
    exams = visible_exams(request.user, request.dataset)
    if words := words_in(request.GET, "search"):
        in_text = (Q(text__icontains=word) for word in words)
        reports = Report.objects.filter(*in_text, exam=OuterRef("pk"), is_current=True)
        exams = exams.filter(Exists(reports) | Q(source_id=" ".join(words)))
    if request.GET.get("split") in Split.values:
        exams = exams.filter(patient__split=request.GET["split"])
    listed = exams.select_related("patient").prefetch_related("images", "reports").order_by("pk")
    context = {
        "page": Paginator(listed, 50).get_page(request.GET.get("page")),
        "splits": Split.values,
        "withheld": withheld_splits(request.user, request.dataset),
    }
    return render(request, "catalog/exams.html", context)


@requires(Role.CURATOR)
def exam_page(request: DatasetRequest, exam_id: int) -> HttpResponse:
    dataset = request.dataset
    exam = get_object_or_404(visible_exams(request.user, dataset), pk=exam_id)
    audit(request.user, dataset, "exam viewed", exam=exam.pk)
    report = exam.reports.filter(is_current=True).first()
    context: dict[str, object] = {
        "exam": exam,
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
            "decided": opened.sentences(exam.pk),
        }
    return render(request, "catalog/exam.html", context)


@requires(Role.CURATOR)
def exam_image(request: DatasetRequest, image_id: int, form: str) -> HttpResponse:
    image = get_object_or_404(
        Image, pk=image_id, exam__in=visible_exams(request.user, request.dataset)
    )
    if form not in ENCODERS:
        raise Http404
    return image_response(image, form)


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
