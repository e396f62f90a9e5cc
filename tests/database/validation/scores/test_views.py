import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from common.refusal import Refusal
from common.stale_forms import StaleForm
from tests.database.building import client_of, run_jobs, url
from tests.database.loop.walking import forms_on
from tests.database.validation.scores.scoring import import_scores, scores_by_exam
from validation.scores import editing
from validation.scores.reading import findings_of

TABLE = b"ref,shadow,prob_mass\ne1,0.2,0.7\ne2,0.4,\nstranger,0.1,0.1\n"


def upload(client, dataset, content=TABLE):
    sent = {"file": SimpleUploadedFile("acme_cxr.csv", content)}
    address = client.post(url("upload-scores", dataset), sent).url
    run_jobs()
    return address


def filled(client, address, **typed):
    forms = forms_on(address, client.get(address).content)
    form = next(form for form in forms if "name" in form.fields)
    return {**form.fields, **typed}


def test_a_preview_is_corrected_and_imported_and_the_upload_goes(
    ward, admin, django_capture_on_commit_callbacks
):
    client = client_of(admin)
    address = upload(client, ward)
    page = client.get(address).text
    assert "line 4: stranger" in page and 'value="acme cxr"' in page
    assert not ward.models.exists()
    file = ward.score_imports.get().file

    typed = {"finding-0": "nodule", "others-0": "mass", "threshold-1": "35", "start": ""}
    assert "on the same scale" in client.post(address, filled(client, address, **typed)).text
    client.post(address, filled(client, address, **typed | {"threshold-1": "0,35"}))
    with django_capture_on_commit_callbacks(execute=True):
        run_jobs()
    model = ward.models.get()
    assert {each.key: each.threshold for each in findings_of(model)} == {
        "mass+nodule": None,
        "mass": 0.35,
    }
    assert client.get(address).url == url("model", ward, model.pk)
    assert not file.exists()
    assert client.get(url("unscored-exams", ward, model.pk)).getvalue().decode().splitlines() == [
        "exam_id,gap,findings",
        "e2,no score for some findings,mass",
        "e3,not in the table,",
        "e4,not in the table,",
    ]
    assert b"line 4: stranger" in client.get(url("rejected-scores", ward, model.pk)).getvalue()


def test_another_layout_is_previewed_first_and_an_old_page_imports_nothing(ward, admin):
    client = client_of(admin)
    address = upload(client, ward, b"no,what,level,ref\n1,mass,0.5,e1\n2,mass,0.6,e2\n")
    assert "has no column named exam_id" in client.get(address).text
    layout = {"id_column": "ref", "finding_column": "what", "score_column": "level"}
    old = filled(client, address, start="", **layout)
    client.post(address, old)
    run_jobs()
    assert not ward.models.exists()
    assert "has changed since" in client.post(address, old | {"form_key": "again"}).text
    client.post(address, filled(client, address, start=""))
    run_jobs()
    assert scores_by_exam(ward.models.get(), "mass") == {"e1": 0.5, "e2": 0.6}


def test_a_program_previews_imports_describes_and_deletes(
    ward, admin, django_capture_on_commit_callbacks
):
    client = client_of(admin)
    sent = {"file": SimpleUploadedFile("s.csv", TABLE), "name": "Acme", "preview": True}
    address = url(
        "api-score-import", ward, client.post(url("api-score-imports", ward), sent).json()["id"]
    )
    run_jobs()
    preview = client.get(address).json()["preview_job"]["result"]
    assert {each["name"]: each["keys"] for each in preview["columns"]} == {
        "shadow": [],
        "prob_mass": ["mass"],
    }
    client.put(address, {"name": "Acme", "column": ["shadow=nodule"]}, "application/json")
    run_jobs()
    done = client.get(address).json()
    assert done["job"]["result"]["tally"]["exams"] == 2 and done["preview_job"]["result"] == {}
    assert len(client.get(f"{address}rejections/").json()["results"]) == 1

    address = url("api-scoring-model", ward, done["model"])
    changed = client.patch(address, {"thresholds": {"mass": 0.3}}, "application/json").json()
    assert {each["key"]: each["threshold"] for each in changed["findings"]} == {
        "nodule": None,
        "mass": 0.3,
    }
    folder = ward.models.get().folder
    with django_capture_on_commit_callbacks(execute=True):
        assert client.delete(address).status_code == 204
    assert not folder.exists() and not ward.score_imports.exists()


def test_a_description_does_not_overwrite_a_colleagues_or_take_anothers_name(ward, admin):
    model, other = (import_scores(ward, TABLE, name) for name in ("One", "Two"))
    seen = editing.version_of_model(model)
    editing.describe_model(model, admin, notes="Mine", seen=seen)
    editing.describe_model(model, admin, notes="Mine", seen=seen)
    with pytest.raises(StaleForm):
        editing.describe_model(model, admin, notes="Theirs", seen=seen)
    with pytest.raises(Refusal, match="already"):
        editing.describe_model(other, admin, name="ONE")
