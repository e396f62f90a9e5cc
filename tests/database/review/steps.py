"""Steps that the tests of reader studies share."""

import csv
import html
import re

from review import studies
from tests.database.building import run_jobs, url


def drawn(study):
    return dict(study.cases.values_list("exam__source_id", "pool"))


def close(study):
    studies.close_study(study, None)
    run_jobs()
    study.refresh_from_db()
    return study.results[0]


def report_says(study, case):
    return "present" if study.questions.get().opinions.get(case=case).report else "absent"


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.content.decode())).split())


def hidden(response, name):
    return html.unescape(
        re.search(rf'name="{name}"\s+value="([^"]*)"', response.content.decode())[1]
    )


def csv_rows(response):
    return list(csv.DictReader(response.getvalue().decode().splitlines()))


def address(route, study, *parts):
    return url(route, study.dataset, study.pk, *parts)
