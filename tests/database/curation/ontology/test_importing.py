import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from catalog.datasets import create_dataset
from common.refusal import Refusal
from curation.ontology.findings import Ontology, merge_or_retire, save_finding
from curation.ontology.importing import is_fresh
from curation.ontology.ontology_files import export_ontology, import_ontology, shipped_ontology
from tests.database.building import client_of, url
from tests.database.curation.helpers import form_on, text_of


def test_an_exported_ontology_imports_whole_and_another_can_replace_it(dataset, admin):
    merge_or_retire(
        dataset.findings.get(key="mass"), admin, into=dataset.findings.get(key="nodule")
    )
    other = create_dataset("Other", None)
    import_ontology(other, export_ontology(dataset).encode(), None)
    assert export_ontology(other) == export_ontology(dataset)
    assert Ontology(other).successors["mass"] == "nodule"
    import_ontology(other, shipped_ontology("chestx-ray14"), None, replace=True)
    assert len(Ontology(other).live) == 13  # Mass stays merged.
    with pytest.raises(Refusal, match="itself"):
        import_ontology(other, b'[[findings]]\nkey="a"\nname="a"\nmerged_into="a"', None)


@pytest.mark.parametrize("choice", ["keep", "overwrite"])
def test_an_import_shows_what_differs_and_asks(dataset, admin, choice):
    file = shipped_ontology("textray").decode() + '\n[[findings]]\nname = "Unicorn"\n'
    assert is_fresh(dataset)
    mass, nodule = (dataset.findings.get(key=key) for key in ("mass", "nodule"))
    mass.definition = "Our own words"
    save_finding(mass, admin)
    merge_or_retire(mass, admin, into=nodule)
    client, address = client_of(admin), url("import-ontology", dataset)

    asked = client.post(address, {"file": SimpleUploadedFile("ontology.toml", file.encode())})
    assert all(
        words in text_of(asked) for words in ("Unicorn", "Our own words", "merged into nodule")
    )
    assert dataset.findings.count() == 40
    client.post(address, {**form_on(asked, "carried"), "choice": choice})
    mass.refresh_from_db()
    assert dataset.findings.count() == 41
    if choice == "keep":
        assert (mass.definition, mass.merged_into) == ("Our own words", nodule)
    else:
        assert (mass.definition == "Our own words", mass.merged_into) == (False, None)
        assert mass.versions.filter(definition="Our own words", merged_into=nodule).exists()
