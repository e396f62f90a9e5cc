"""The report as one zip file: a page that stands alone, and its figures, tables and data."""

import base64
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from accounts.audit import audit
from accounts.models import User
from common.spreadsheets import csv_chunks
from review import charts, study_figures, tables
from review.endpoint_charts import endpoints_forest
from review.models import Study
from review.protocols import protocol_file
from review.rating_tables import IMRMC, MRMCAOV, long_rows, rating_table, table_chunks, table_name
from review.report.checklist import checklist
from review.report.descriptions import case_rows, reader_rows
from review.report.facts import Facts, facts_of
from review.report.flow import flow_chart, flow_steps
from review.report.methods import methods
from review.results import Comparison

File = tuple[str, bytes]


def report_download(study: Study, by: User) -> HttpResponse:
    facts = facts_of(study, by)
    audit(by, study.dataset, "report exported", study=study.pk)
    figures = dict(_figures(facts))
    files = [
        ("report.html", _page(facts, figures).encode()),
        *((f"figures/{name}.svg", svg) for name, svg in figures.items()),
        *_tables(facts),
        *_data(facts),
    ]
    if facts.protocol:
        files.append(("protocol.json", protocol_file(study)))
    content = io.BytesIO()
    assert study.closed_at
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files:
            entry = zipfile.ZipInfo(name, study.closed_at.timetuple()[:6])
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    disposition = content_disposition_header(True, f"study-{study.pk}-report.zip")
    headers = {"Content-Disposition": disposition}
    return HttpResponse(content.getvalue(), content_type="application/zip", headers=headers)


def _page(facts: Facts, figures: dict[str, bytes]) -> str:
    # Inside the page, so that it keeps its figures when it is mailed on alone.
    embedded = {
        name: f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
        for name, svg in figures.items()
    }
    context = {
        "facts": facts,
        "study": facts.study,
        "figures": embedded,
        "headline": study_figures.headline_of(facts.study, facts.results),
        "methods": methods(facts),
        "flow": flow_steps(facts),
        "cases": list(case_rows(facts)),
        "reader_rows": list(reader_rows(facts)),
        "endpoints": facts.endpoints if "endpoints" in figures else [],
        "corrected_tests": study_figures.corrected_tests(facts.results),
        "rocs": [
            (result, embedded[f"roc-{sheet.file_stem}"])
            for result, sheet in zip(facts.results, facts.answers.sheets, strict=True)
            if result.accuracy
        ],
        "checklist": checklist(facts),
        **tables.tables_context(facts.entries),
    }
    return render_to_string("review/report/report.html", context)


def _figures(facts: Facts) -> Iterator[File]:
    yield "flow", flow_chart(facts).content
    headline = study_figures.headline_of(facts.study, facts.results)
    if headline and headline.number is not None:
        primary = facts.endpoints[headline.number]
        yield "primary", study_figures.endpoint_plot(primary, facts.label).content
    if any(row.mrmc for row in facts.endpoints):
        yield "endpoints", endpoints_forest(facts.endpoints, facts.label).content
    if any(result.ci_low is not None for result in facts.results):
        yield "agreement", charts.forest_plot(facts.entries).content
    for result, sheet in zip(facts.results, facts.answers.sheets, strict=True):
        if result.accuracy:
            roc = charts.readers_on_roc(result, facts.label, sheet.baseline)
            yield f"roc-{sheet.file_stem}", roc.content


def _tables(facts: Facts) -> Iterator[File]:
    yield "tables/cases.csv", _csv(case_rows(facts))
    yield "tables/readers.csv", _csv(reader_rows(facts))
    for name in tables.TABLES:
        rows = list(tables.table_rows(facts.entries, name))
        if len(rows) > 1:
            yield f"tables/results-{name}.csv", _csv(rows)
    items = [[*item[:2], item.status, item.where, item.to_add] for item in checklist(facts)]
    yield "tables/stard-ai.csv", _csv([["item", "name", "status", "where", "to_add"], *items])


def _data(facts: Facts) -> Iterator[File]:
    yield "data/ratings.csv", _csv(long_rows(facts.answers))
    for sheet in facts.answers.sheets:
        if np.isnan(sheet.truth).all():
            continue
        for comparison in ["", Comparison.MODEL] if facts.study.model else [""]:
            table = rating_table(sheet, comparison)
            for kind in (MRMCAOV, IMRMC):
                text = "".join(table_chunks(table, kind))
                yield f"data/{table_name(sheet, comparison, kind)}", text.encode()


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    return "".join(csv_chunks(rows)).encode()
