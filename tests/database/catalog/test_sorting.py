from corpus.images import first_images
from corpus.models import Image
from tests.database.building import (
    client_of,
    ingest_paths,
    url,
)
from tests.dicoms import dicom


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
