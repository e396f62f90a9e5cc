from bs4 import BeautifulSoup

from curation.models import SentenceState
from curation.ontology.findings import Ontology
from curation.refresh_requests import request_refresh
from curation.tagging.queue import Selection, lease_next
from curation.visibility import Visible
from tests.database.building import patients_in, run_jobs, sentence


def served(dataset, user, count=20, **selection):
    families = lease_next(Visible(user, dataset), Selection(**selection), [], count)
    return [" + ".join(each.text for each in family) for family in families]


def verdict(dataset, text):
    state = SentenceState.objects.get(sentence=sentence(dataset, text))
    return Ontology(dataset).describe(state.decision), state.source


def refresh(dataset):
    request_refresh(dataset, None)
    run_jobs()


def text_of(response):
    return " ".join(BeautifulSoup(response.content, "html.parser").get_text().split())


def form_on(response, having):
    """What a browser would send from the page's form that has this field."""
    form = (
        BeautifulSoup(response.content, "html.parser")
        .find(attrs={"name": having})
        .find_parent("form")
    )
    sent = {}
    for field in form.find_all(["input", "textarea", "select"]):
        if field.name == "select":
            value = (field.find("option", selected=True) or field.option).get("value", "")
        elif field.name == "textarea":
            value = field.text.removeprefix("\n")
        elif field.get("type") in ("checkbox", "radio") and not field.has_attr("checked"):
            continue
        else:
            value = field.get("value", "")
        if field["name"] != "form_key":
            sent.setdefault(field["name"], []).append(value)
    return sent


def in_splits(**reports):
    """Rows for `ingest`, with each split's reports."""
    return [
        {"exam_id": f"{split}-{number}", "patient_id": patient, "report": text}
        for split, texts in reports.items()
        for (number, text), patient in zip(enumerate(texts), patients_in(split), strict=False)
    ]
