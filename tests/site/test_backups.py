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


BACK_UP_DURING_A_DELETE = """
import shutil
from curation.models import LabelSet
from pathlib import Path
from readroom import snapshots
from readroom.backups import write_backup
from threading import Thread

def delete_oldest_label_set():
    label_set = LabelSet.objects.last()
    label_set.delete()
    shutil.rmtree(label_set.folder)

def as_someone_else():
    thread = Thread(target=delete_oldest_label_set)
    thread.start()
    thread.join()

# One goes between the moment of the rows and the holding of the files, and one after both.
hold_files = snapshots._hold_files
def hold_too_late(before):
    snapshots._hold_files = hold_files
    as_someone_else()
    return hold_files(before)
snapshots._hold_files = hold_too_late
write_backup(Path("site.zip"), lambda step, share: step == "Saving files" and share == 0 and as_someone_else())
print(LabelSet.objects.count())
"""
LABEL_SETS = """
from curation.labels.label_files import LabelFiles
from curation.models import LabelSet
print([(each.pk, len(LabelFiles.load(each.folder).labels)) for each in LabelSet.objects.order_by("pk")])
"""


def test_a_backup_taken_during_deletes_has_the_files_of_every_row(site, tmp_path):
    old, table = Site(tmp_path / "old"), tmp_path / "exams.csv"
    table.write_text("exam_id,patient_id,report\n1,p,Cardiomegaly.\n2,p,Clear lungs.\n")
    old.result("ingest", table, "--dataset=ward")
    for policy in ("any-hit", "fully-covered"):
        old.result("labels", "--dataset=ward", "--trust=suggestions", f"--policy={policy}")
    assert old.python(BACK_UP_DURING_A_DELETE) == "0"
    assert not (old.home / "held-for-backup").exists()

    site.result("restore", tmp_path / "site.zip")
    assert site.python(LABEL_SETS) == "[(2, 2)]"
    assert len(list((site.home / "label-sets").iterdir())) == 1
