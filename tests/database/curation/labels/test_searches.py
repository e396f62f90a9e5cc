from curation.labels import searches
from curation.visibility import Visible
from tests.database.building import (
    build_labels,
    client_of,
    ingest,
    ingest_reports,
    run_jobs,
    sentence,
    tag,
    url,
)
from tests.database.curation.helpers import form_on


def test_label_noise_comes_from_the_checked_search_and_not_from_tags(dataset, curator):
    ingest_reports(
        dataset, "Edema.", "Mild edema. Mass.", "Some edema.", "No edema.", "Leg pain and edema."
    )
    tag(dataset, curator, "Edema.", "pulmonary-edema")
    tag(dataset, curator, "Mass.", "mass")
    search = searches.create_search(
        dataset, curator, dataset.findings.get(key="pulmonary-edema"), "edema"
    )
    run_jobs()
    false_hit = search.hits.get(sentence=sentence(dataset, "Leg pain and edema."))
    searches.check_hits(search, curator, [hit.pk for hit in search.hits.all()], [false_hit.pk])
    assert searches.label_noise(search, build_labels(dataset), Visible(curator, dataset)) == (
        (2, 3),
        (1, 2),
    )


def test_saving_a_page_of_hits_keeps_what_a_colleague_changed(dataset, curator, admin):
    ingest_reports(dataset, "Edema.", "Leg edema.", "Arm edema.")
    edema = dataset.findings.get(key="pulmonary-edema")
    search = searches.request_search(dataset, curator, edema, "edema")
    run_jobs()
    lung, leg, arm = search.hits.order_by("sentence").values_list("pk", flat=True)
    searches.check_hits(search, admin, [lung], [lung])
    client, address = client_of(curator), url("search", dataset, search.pk)
    left_open = form_on(client.get(address), "shown")
    searches.check_hits(search, admin, [lung, leg], [leg])

    def struck():
        return set(search.hits.filter(is_struck=True).values_list("pk", flat=True))

    client.post(address, {**left_open, "struck": [lung, arm]})
    assert struck() == {leg, arm}
    client.post(address, {**form_on(client.get(address), "shown"), "struck": [arm]})
    assert struck() == {arm}

    ingest(dataset, [{"exam_id": "later", "report": "More edema."}])
    assert searches.request_search(dataset, admin, edema, "edema") == search
    run_jobs()
    assert (search.hits.count(), struck()) == (4, {arm})
