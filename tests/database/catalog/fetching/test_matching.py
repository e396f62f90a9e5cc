"""Which of the archive's files an exam takes."""

import json

import pydicom

from corpus.images import first_images
from corpus.models import Image, Report
from tests.archives import identity, pair, radiograph, study_uid
from tests.database.building import command
from tests.database.catalog.fetching.steps import fetch, fill, import_table, views
from tests.structured_reports import findings

BOTH = ["frontal", "lateral"]


def test_an_exam_is_found_by_its_id_its_accession_number_or_its_study_uid(dataset, archive):
    import_table(
        dataset,
        {"exam_id": "A 1+2/&3", "patient_id": "p1"},
        {"exam_id": "row-2", "patient_id": "p2", "accession_number": "A2"},
        {"exam_id": study_uid("A3"), "patient_id": "p3"},
        {"exam_id": "A4", "patient_id": "p4", "study_uid": study_uid("later")},
        {"exam_id": "24.01.77", "patient_id": "p5"},
        {"exam_id": "A6", "patient_id": "p6"},
    )
    for accession, patient in (("A 1+2/&3", "p1"), ("A2", "p2"), ("A3", "p3"), ("24.01.77", "p5")):
        archive.store(*pair(accession, patient))
    archive.store(*pair("A4", "p4"), radiograph("A4", "p4", study="later"), *pair("a6", "p6"))
    images, rejected = fetch()
    assert views() == {"A4": ["frontal"]} | dict.fromkeys(
        ["A 1+2/&3", "row-2", study_uid("A3"), "24.01.77"], BOTH
    )
    assert (images, list(rejected)) == (9, ["A6"])
    assert "no study" in rejected["A6"]
    assert dataset.exams.count() == 6


def test_an_id_is_never_sent_as_a_wildcard_or_a_list(dataset, archive):
    ids = ["*", "A?", "A1\\A2", "A1,A2", '""']
    import_table(dataset, *({"exam_id": each, "patient_id": "p1"} for each in ids))
    archive.store(*pair("A1", "p1"))
    images, rejected = fetch()
    assert (images, sorted(rejected), archive.asked) == (0, sorted(ids), [])


def test_several_candidates_are_refused_even_on_separate_pages(dataset, archive):
    fill(dataset, archive, 2)
    archive.store(*pair("A1", "someone else", study="other"))
    archive.page_size = 1
    images, rejected = fetch()
    assert (images, list(rejected), len(archive.retrievals)) == (2, ["A1"], 1)
    assert "several studies" in rejected["A1"]


def test_another_patients_images_are_refused(dataset, archive):
    patients = {"other": "p9", "nobody": "", "zeros": "007", "mixed": "7"}
    import_table(dataset, *({"exam_id": exam, "patient_id": "7"} for exam in patients))
    for exam, patient in patients.items():
        archive.store(radiograph(exam, patient))
    archive.store(radiograph("mixed", "p9", 2))
    images, rejected = fetch()
    assert (images, views()) == (1, {"mixed": ["frontal"]})
    assert "another patient" in rejected["other"] and "another patient" in rejected["mixed"]
    assert "names no patient" in rejected["nobody"]
    assert "leading zeros" in rejected["zeros"]
    assert study_uid("other") not in " ".join(archive.retrievals)


def test_exams_without_patient_ids_take_the_archives_and_say_so(dataset, archive):
    import_table(dataset, {"exam_id": "A1"}, {"exam_id": "A2"}, {"exam_id": "A3", "sex": "F"})
    for exam in ("A1", "A2", "A3"):
        archive.store(radiograph(exam, "p1", PatientSex="M"))
    result = command("fetch", "--dataset", "ward")
    assert result["warnings"][-1].endswith("could not be checked: 2.")
    assert [each["item"] for each in result["rejected"]] == ["A3"]
    assert sorted(patient.exams.count() for patient in dataset.patients.all()) == [1, 2]


def test_images_are_chosen_and_stripped_as_uploads_are(dataset, archive):
    import_table(dataset, {"exam_id": "A1", "patient_id": "mrn-77"})
    archive.store(
        radiograph("A1", "mrn-77", 1, PresentationIntentType="FOR PROCESSING"),
        radiograph("A1", "mrn-77", 2, PatientAge="061Y"),
        radiograph("A1", "mrn-77", 3, BodyPartExamined="KNEE"),
        radiograph("A1", "mrn-77", 4, PixelData=b"\0\0"),
    )
    images, rejected = fetch()
    assert (images, views()) == (3, {"A1": ["frontal", "frontal", "other"]})
    assert "damaged" in rejected["A1"]
    [chosen] = first_images(dataset.exams.all()).values()
    stored = pydicom.dcmread(chosen["frontal"].file)
    assert stored.PixelData == archive.files[1][0].PixelData
    assert dataset.exams.get().age == 61
    for image in Image.objects.all():
        assert not [
            word for word in (b"Secret", b"mrn-77", b"2.25.") if word in image.file.read_bytes()
        ]


def test_a_damaged_field_that_a_copy_would_keep_does_not_cost_the_image(dataset, archive):
    import_table(dataset, {"exam_id": "A1", "patient_id": "p1"})
    whole = radiograph("A1", "p1", WindowCenter="123456")
    archive.store(whole.replace(b"DS\x06\x00123456", b"FD\x06\x00123456"))  # no whole float
    assert fetch() == (1, {})


def test_only_radiographs_are_retrieved_from_a_mixed_study_whose_list_is_paged(dataset, archive):
    fill(dataset, archive, 1)
    import_table(dataset, {"exam_id": "CT", "patient_id": "p0"})
    archive.store(*(radiograph("A0", "p0", n, Modality="CT") for n in (3, 4, 5)))
    archive.store(radiograph("A0", "p0", 6), radiograph("CT", "p0", Modality="CT"))
    archive.page_size = 2
    assert fetch() == (3, {"CT": "its study in the archive holds no radiograph"})
    assert [path[-4:] for path in archive.retrievals] == [".1.1", ".2.1", ".6.1"]


def test_an_archive_that_says_little_of_its_studies_gives_the_same_images(dataset, archive):
    fill(dataset, archive, 1)
    archive.store(radiograph("A0", "p0", 3, Modality="CT"))
    optional = {"00080060", "00080061", "00100020", "00201208"}  # modalities, patient and count

    def sparing(asked, answer):
        if asked.is_retrieval:
            return answer
        matches = [
            {tag: each[tag] for tag in each.keys() - optional} for each in json.loads(answer.body)
        ]
        return answer._replace(body=json.dumps(matches).encode())

    archive.fault = sparing
    assert (fetch(), views()) == ((2, {}), {"A0": BOTH})


def test_a_structured_report_fills_a_gap_and_replaces_no_final_report(dataset, archive):
    statuses = {"unread": "pending", "draft": "preliminary", "final": "final", "gone": "withdrawn"}
    import_table(
        dataset, *({"exam_id": e, "patient_id": "p1", "status": s} for e, s in statuses.items())
    )
    for exam in statuses:
        report = findings("Mr Secret has edema.", **identity(exam, "p1", 9))
        archive.store(radiograph(exam, "p1"), report)
    result = command("fetch", "--dataset", "ward")
    assert (result["images"], result["reports"], result["rejected"]) == (4, 2, [])
    assert dict(Report.objects.filter(is_current=True).values_list("exam__source_id", "text")) == {
        "unread": "FINDINGS: Mr XXXX has edema.",
        "draft": "FINDINGS: Mr XXXX has edema.",
        "final": "Clear.",
    }
    assert dataset.jobs.get(kind="refresh-queue").state == "done"
