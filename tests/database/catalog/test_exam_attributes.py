from tests.database.building import build_labels, client_of, ingest_reports, url


def test_exams_are_found_by_a_findings_side_and_show_it(dataset, curator):
    ingest_reports(dataset, "Large right pleural effusion.", "Left pleural effusion.")
    build_labels(dataset, trust="suggestions")
    client, query = client_of(curator), {"finding": "pleural-effusion", "side": "right"}
    [exam] = client.get(url("exams", dataset), query).context["exams"]
    [listed] = client.get(url("api-exams", dataset), query).json()["results"]
    assert exam.source_id == listed["exam_id"] == "e0"
    page = client.get(url("exam", dataset, exam.pk))
    assert page.context["positives"] == ["pleural effusion, right, large"]
