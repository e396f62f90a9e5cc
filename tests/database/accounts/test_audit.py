import csv

from tests.database.building import (
    client_of,
    ingest_reports,
    url,
)


def test_the_audit_log_has_views_and_exports_and_can_be_exported(dataset, admin, curator):
    ingest_reports(dataset, "Odd spot.")
    client_of(curator).get(url("exam", dataset, dataset.exams.get().pk))
    client = client_of(admin)
    client.get(url("export-tags", dataset))
    rows = csv.reader(client.get(url("export-audit", dataset)).getvalue().decode().splitlines())
    assert [row[1:3] for row in rows][1:4] == [
        ["lead", "audit log exported"],
        ["lead", "tags exported"],
        ["tagger", "exam viewed"],
    ]
