from accounts.models import Dataset
from curation.labels.datasheets import datasheet
from curation.labels.label_exports import labels_csv
from tests.database.building import (
    build_labels,
    client_of,
    command,
    ingest,
    label_rows,
    labels_of,
    tag,
    url,
)


def test_text_stays_text_in_pages_and_spreadsheets(dataset, admin):
    ingest(dataset, [{"exam_id": "=1+1", "report": "Mass <script>alert(1)</script>"}])
    tag(dataset, admin, "Mass <script>alert(1)</script>", "mass")
    label_set, client = build_labels(dataset, trust="suggestions"), client_of(admin)
    assert b"\n'=1+1," in client.get(url("download-labels", dataset, label_set.pk)).getvalue()
    for address in (url("sentences", dataset), url("exam", dataset, dataset.exams.get().pk)):
        assert b"&lt;script&gt;alert" in client.get(address).content


def test_an_exported_label_set_comes_back_the_same_and_stays_text(dataset, admin, tmp_path):
    texts = {
        '=HYPERLINK("x")': "Possible nodule. Mass.",
        "a,b": "Clear lungs.",
        "007": "Cardiomegaly.",
    }
    ingest(dataset, [{"exam_id": exam, "report": text} for exam, text in texts.items()])
    label_set = build_labels(dataset, trust="suggestions", uncertain="masked")
    (tmp_path / "labels.csv").write_text("".join(labels_csv(label_set)))
    assert '\n"\'=HYPERLINK(""x"")",P' in (tmp_path / "labels.csv").read_text()
    assert labels_of(label_set)['\'=HYPERLINK("x")'] == {"nodule": "", "mass": 1}
    assert "| suggestions | 2 |" in datasheet(label_set)

    command("ingest", tmp_path / "labels.csv", "--dataset=other")
    there = label_rows(Dataset.objects.get(slug="other").label_sets.get())
    assert [row[:1] + row[2:] for row in there] == [
        row[:1] + row[2:] for row in label_rows(label_set)
    ]
