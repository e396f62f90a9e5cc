from curation.ontology.findings import merge_or_retire, save_finding
from tests.database.building import build_labels, client_of, ingest_reports, labels_of, url
from tests.database.curation.helpers import form_on, text_of


def test_a_term_added_in_the_browser_changes_suggestions(dataset, curator):
    ingest_reports(dataset, "Cor bovinum.", "No cor bovinum.")
    heart = dataset.findings.get(key="cardiomegaly")
    client_of(curator).post(
        url("finding", dataset, heart.pk), {"name": heart.name, "terms": "cor bovinum"}
    )
    assert labels_of(build_labels(dataset, trust="suggestions")) == {
        "e0": {"cardiomegaly": 1},
        "e1": {},
    }


def test_a_findings_page_left_open_neither_undoes_a_merge_nor_overwrites_an_edit(dataset, admin):
    mass, nodule = (dataset.findings.get(key=key) for key in ("mass", "nodule"))
    client, address = client_of(admin), url("finding", dataset, mass.pk)
    page = client.get(address)
    merge_or_retire(mass, admin, into=nodule)
    mass.definition = "Theirs"
    save_finding(mass, admin)

    client.post(url("finding-fate", dataset, mass.pk), {**form_on(page, "fate"), "fate": "retire"})
    refused = client.post(address, {**form_on(page, "terms"), "definition": "Mine"})
    mass.refresh_from_db()
    assert (mass.merged_into, mass.is_retired, mass.definition) == (nodule, False, "Theirs")

    client.post(address, form_on(refused, "terms"))
    mass.refresh_from_db()
    assert (mass.merged_into, mass.definition) == (nodule, "Mine")
    earlier = client.get(address, {"version": mass.versions.first().pk})
    assert form_on(earlier, "terms")["definition"] == ["Theirs"]


def test_retiring_a_finding_names_those_merged_into_it_and_asks(dataset, admin):
    mass, nodule, granuloma = (
        dataset.findings.get(key=key) for key in ("mass", "nodule", "granuloma")
    )
    merge_or_retire(granuloma, admin, into=nodule)
    merge_or_retire(nodule, admin, into=mass)
    client, address = client_of(admin), url("finding-fate", dataset, mass.pk)
    asked = client.post(address, {"fate": "retire"})
    assert "nodule granuloma" in text_of(asked)
    assert not dataset.findings.get(key="mass").is_retired
    client.post(address, {**form_on(asked, "confirmed"), "fate": "retire"})
    assert dataset.findings.get(key="mass").is_retired


def test_a_new_finding_without_terms_is_suggested_from_its_name(dataset, curator):
    ingest_reports(dataset, "Azygos lobe.", "No azygos lobe.")
    client_of(curator).post(url("new-finding", dataset), {"name": "azygos lobe"})
    labels = labels_of(build_labels(dataset, trust="suggestions"))
    assert labels == {"e0": {"azygos lobe": 1}, "e1": {}}
