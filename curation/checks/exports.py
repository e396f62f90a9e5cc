"""A check's sample as a table, to be filled in elsewhere or kept with a paper."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse

from accounts.audit import audit
from accounts.models import User
from common.spreadsheets import csv_download
from curation.checks.models import LabelCheck
from curation.checks.references import read_reports
from curation.language.decisions import PRESENT, UNCERTAIN
from curation.ontology.findings import Ontology

CELLS = {None: 0, PRESENT: 1, UNCERTAIN: -1}


def sample_download(check: LabelCheck, by: User) -> StreamingHttpResponse:
    audit(by, check.dataset, "label check exported", label_check=check.pk)
    return csv_download(f"label-check-{check.pk}.csv", _rows(check))


def _rows(check: LabelCheck) -> Iterator[list[object]]:
    """While the check is open the findings are empty, so that a second reader stays blind."""
    names = Ontology(check.dataset).names
    references = {}
    if check.closed_at:
        references = {each.sampled.pk: each.reference for each in read_reports(check)}
    yield ["exam_id", "report", *(names[key] for key in check.findings)]
    for sampled in check.sample.select_related("report__exam"):
        cells: list[object] = [""] * len(check.findings)
        if sampled.pk in references:
            cells = [CELLS.get(references[sampled.pk].get(key), "") for key in check.findings]
        yield [sampled.report.exam.source_id, sampled.report.text, *cells]
