from django.utils.text import slugify

from curation.language.chexpert import COLUMNS
from tests.pure.curation.language.reading import findings_of


def keys_of(ontology):
    return {slugify(finding["name"]) for finding in findings_of(ontology)}


def test_the_columns_are_those_of_chexperts_tables():
    assert ",".join(COLUMNS) == (
        "No Finding,Enlarged Cardiomediastinum,Cardiomegaly,Lung Opacity,Lung Lesion,Edema,"
        "Consolidation,Pneumonia,Atelectasis,Pneumothorax,Pleural Effusion,Pleural Other,Fracture,"
        "Support Devices"
    )


def test_each_key_is_shipped_and_the_modern_ontology_fills_every_column():
    shipped = keys_of("textray") | keys_of("chestx-ray14") | keys_of("modern")
    assert {key for keys in COLUMNS.values() for key in keys} <= shipped
    empty = [name for name, keys in COLUMNS.items() if keys_of("modern").isdisjoint(keys)]
    assert empty == ["No Finding"]
