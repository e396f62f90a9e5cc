import pytest

from tests.site.browsing import Site

pytestmark = pytest.mark.site
STATE = """
from accounts.models import AuditEvent
from curation.labels.label_exports import labels_csv
from curation.models import LabelSet
from pprint import pprint
pprint([*labels_csv(LabelSet.objects.get()), *AuditEvent.objects.order_by("pk").values()])
"""


def test_a_backup_from_sqlite_restores_whole_and_never_over_a_site(site, tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    old, table, backup = Site(tmp_path / "old"), tmp_path / "exams.csv", tmp_path / "site.zip"
    table.write_text("exam_id,patient_id,report\n1,p,Cardiomegaly.\n2,p,Clear lungs.\n")
    old.result("ingest", table, "--dataset=ward")
    old.result("labels", "--dataset=ward", "--trust=suggestions")
    old.result("backup", backup)

    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-100])
    assert "damaged" in site.run("restore", tmp_path / "cut.zip").stderr
    site.result("restore", backup)
    assert site.python(STATE) == old.python(STATE)
    assert "not empty" in site.run("restore", backup).stderr

    table.write_text("exam_id,patient_id,report\n3,p,Clear lungs.\n")
    assert site.result("ingest", table, "--dataset=ward")["exams"] == 1
    assert site.python("from corpus.models import Patient; print(Patient.objects.count())") == "1"
    assert site.result("backup", tmp_path / "again.zip")["rows"] > 0
