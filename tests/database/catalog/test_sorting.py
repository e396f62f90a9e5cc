import pytest

from catalog.sorting import set_views
from common.refusal import Refusal
from corpus.embargoes import impose_embargo
from corpus.images import first_images
from corpus.inventory import adults_with_pa
from corpus.models import Image
from tests.database.building import (
    build_labels,
    client_of,
    command,
    ingest,
    ingest_paths,
    patients_in,
    url,
)
from tests.dicoms import dicom
from training.manifests import training_manifest


def test_an_unknown_view_waits_for_a_person_and_a_shared_image_is_flagged(
    dataset, curator, tmp_path
):
    for patient in ("p1", "p2"):
        (tmp_path / patient).write_bytes(
            dicom([[0, 9]], AccessionNumber=f"A{patient}", PatientID=patient)
        )
    (tmp_path / "own").write_bytes(dicom([[3, 9, 4]], AccessionNumber="A3", ViewPosition="LL"))
    unknown, shared = ingest_paths(dataset, tmp_path).job.result["warnings"]
    assert ("2 images are of unknown view" in unknown, "2 images are also" in shared) == (
        True,
        True,
    )
    assert [list(own) for own in first_images(dataset.exams.all()).values()] == [["lateral"]]

    client, first = client_of(curator), Image.objects.get(name="p1")
    assert b"Ap2" in client.get(url("flagged-images", dataset)).content
    client.post(url("sort-images", dataset), {f"view-{first.pk}": "frontal"})
    assert b"1 image of unknown view" in client.get(url("sort-images", dataset)).content
    assert first_images(dataset.exams.all())[first.exam_id] == {"frontal": first}


def write_dicom(folder, name, level, **header):
    header = {"AccessionNumber": "A1", "ViewPosition": "PA", **header}
    (folder / name).write_bytes(dicom([[0, level]], **header))
    return folder / name


def test_a_view_that_is_changed_back_keeps_its_projection(dataset, curator, tmp_path):
    ingest_paths(dataset, write_dicom(tmp_path, "1.dcm", 9))
    client, address = client_of(curator), url("api-view", dataset, Image.objects.get().pk)
    answers = [
        client.put(address, {"view": view}, "application/json").json()["projection"]
        for view in ("lateral", "frontal")
    ]
    assert answers == ["", "PA"]


def test_a_page_left_open_does_not_undo_a_colleagues_views(dataset, curator):
    ingest(dataset, [{"exam_id": "1", "frontal": 1, "lateral": 2}])
    first, second = Image.objects.values_list("pk", flat=True)
    set_views(dataset, curator, {first: "other", second: "other"})
    form = {
        f"was-{first}": "frontal",
        f"view-{first}": "frontal",
        f"was-{second}": "lateral",
        f"view-{second}": "frontal",
    }
    page = client_of(curator).post(url("sort-images", dataset), form, follow=True)
    assert list(Image.objects.values_list("view", flat=True)) == ["other", "other"]
    assert page.content.count(b"was not saved") == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_raw_image_is_never_the_frontal_when_the_proper_one_is_there(dataset, tmp_path, order):
    raw = write_dicom(
        tmp_path, "raw", 5, PresentationIntentType="FOR PROCESSING", ViewPosition="AP"
    )
    proper = write_dicom(tmp_path, "proper", 9, PatientAge="040Y")
    (tmp_path / "r.csv").write_text("exam_id,report\nA1,Clear lungs.\n")
    for path in [raw, proper, tmp_path / "r.csv"][::order]:
        ingest_paths(dataset, path)
    exams = dataset.exams.all()
    frontal = first_images(exams)[exams.get().pk]["frontal"]
    assert (frontal.name, adults_with_pa(exams).count()) == ("proper", 1)
    manifest, _ = training_manifest(build_labels(dataset, trust="suggestions"))
    assert manifest.images[0, 0].decode() == frontal.sha256[:32]


@pytest.mark.parametrize("way", ["page", "api", "command"])
def test_a_knee_is_set_aside_until_an_admin_overrules_that(dataset, admin, curator, tmp_path, way):
    knee = write_dicom(tmp_path, "knee", 9, BodyPartExamined="KNEE")
    result = ingest_paths(dataset, knee).job.result
    image = Image.objects.get()
    assert (result["set_aside"], first_images(dataset.exams.all())) == (1, {})
    assert "not a chest" in result["warnings"][0]
    with pytest.raises(Refusal, match="Only an admin"):
        set_views(dataset, curator, {image.pk: "frontal"})

    client = client_of(admin)
    if way == "page":
        assert b"says knee" in client.get(url("set-aside", dataset)).content
        client.post(url("set-aside", dataset), {"image": image.pk})
    elif way == "api":
        client.post(url("api-take-in", dataset, image.pk))
    else:
        command("ingest", knee, "--dataset", dataset.slug, "--keep-non-chest")
    ingest_paths(dataset, knee)
    image.refresh_from_db()
    assert (image.view, image.projection, image.set_aside) == ("frontal", "PA", "")


def test_an_image_is_not_shown_as_shared_if_its_twin_is_withheld(dataset, curator):
    train, test = next(patients_in("train")), next(patients_in("test"))
    ingest(dataset, [{"exam_id": each, "patient_id": each, "frontal": 1} for each in (train, test)])
    client, exam = client_of(curator), dataset.exams.get(source_id=train)
    for is_shared in (True, False):
        answer = client.get(url("api-exam", dataset, exam.pk)).json()
        assert answer["images"][0]["is_shared"] == is_shared
        page = client.get(url("exam", dataset, exam.pk))
        assert (b"under another patient" in page.content) == is_shared
        impose_embargo("a study", curator, dataset, "test")
