import gzip

from corpus.report_text.sentences import split_report
from tests.pure.reading import PNG, exams_of, summary, write


def test_mimic_cxrs_folders(tmp_path):
    report = "      FINAL REPORT\n EXAMINATION:  CHEST\n \n FINDINGS: \n \n There is no focal\n consolidation.\n"
    files = {
        "files/p10/p10000032/s50414267.txt": report,
        "files/p10/p10000032/s50414267/abc.jpg": PNG,
        "mimic-cxr-2.0.0-metadata.csv.gz": gzip.compress(
            b"dicom_id,study_id,ViewPosition\nabc,1,LL\n"
        ),
    }
    exams, rejected = exams_of(write(tmp_path / "in", files))
    image, text = sorted(exams, key=lambda exam: exam.report)
    assert (summary([image]), rejected) == ([("50414267", "10000032", "", "lateral")], {})
    assert (text.exam_id, text.patient_id) == ("50414267", "10000032")
    assert [normalised for *_, normalised in split_report(text.report)] == [
        "chest",
        "there is no focal consolidation",
    ]


def test_the_official_splits_are_kept_and_a_view_code_serves_for_a_missing_position(tmp_path):
    files = {
        "files/p11/p11/s51.txt": "Clear.",
        "files/p11/p11/s51/x.jpg": PNG,
        "files/p12/p12/s52.txt": "Clear.",
        "files/p13/p13/s53.txt": "Clear.",
        "mimic-cxr-2.0.0-metadata.csv": "dicom_id,ViewPosition,ViewCodeSequence_CodeMeaning\nx,,antero-posterior\n",
        "mimic-cxr-2.0.0-split.csv": "dicom_id,subject_id,split\nx,11,validate\ny,12,test\nz,13,train\n",
        "mimic-cxr-2.0.0-chexpert.csv": "study_id,Edema\n51,1\n",
    }
    exams, rejected = exams_of(write(tmp_path / "in", files))
    assert {(e.patient_id, e.split) for e in exams} == {
        ("11", "validation"),
        ("12", "test"),
        ("13", "train"),
    }
    assert [image.projection for exam in exams for image in exam.images] == ["AP"]
    assert list(rejected) == ["mimic-cxr-2.0.0-chexpert.csv"]
