from tests.pure.reading import PNG, exams_of, labelled, write


def read(tmp_path, table, **options):
    return exams_of(write(tmp_path / "in", {"exams.csv": table}), **options)[0]


def test_chexperts_table_gives_exams_views_and_labels(tmp_path):
    table = (
        "Path,Sex,Age,Frontal/Lateral,AP/PA,No Finding,Edema,Fracture\n"
        "set/train/patient01/study2/view1.jpg,Female,68,Frontal,PA,,1.0,\n"
        "set/train/patient01/study2/view2.jpg,Female,68,Lateral,,,-1.0,0.0\n"
    )
    first, second = read(tmp_path, table)
    assert (first.exam_id, first.patient_id) == (second.exam_id, "patient01")
    assert [r.images[0].view for r in (first, second)] == ["frontal", "lateral"]
    assert [first.labels, second.labels] == [
        {"Edema": "1", "Fracture": "0"},
        {"Edema": "-1", "Fracture": "0"},
    ]
    assert read(tmp_path, table, blank="masked")[0].labels["Fracture"] == ""
    assert read(tmp_path, "exam_id,report,portable\n1,Clear.,1\n")[0].labels == {}


def test_a_copy_in_a_folder_of_another_name_keeps_its_images_and_splits(tmp_path):
    header = "Path,Frontal/Lateral,AP/PA,Edema\n"
    files = {
        "train.csv": header + "CheXpert-v1.0/train/patient1/study1/v.jpg,Frontal,RL,1\n",
        "valid.csv": header + "CheXpert-v1.0/valid/patient2/study1/v.jpg,Frontal,AP,1\n",
        "train/patient1/study1/v.jpg": PNG,
        "valid/patient2/study1/v.jpg": PNG,
    }
    exams, rejected = exams_of(write(tmp_path / "in", files))
    assert [(e.split, e.images[0].view) for e in exams] == [
        ("train", "frontal"),
        ("validation", "frontal"),
    ]
    assert all(exam.images[0].path.is_file() for exam in exams)
    assert rejected == {}


def test_chexpert_plus_gives_reports_and_finds_its_pngs(tmp_path):
    report = "NARRATIVE:\nHISTORY: Fall\nIMPRESSION:\n1.EDEMA.\nEND OF IMPRESSION\nSUMMARY:4-POSSIBLY SIGNIFICANT FINDING\nACCESSION NUMBER:\nabc\nThis report has been anonymized."
    files = {
        "plus.csv": f'path_to_image,deid_patient_id,report,deceased,split\nvalid/patient3/study2/v.jpg,patient3,"{report}",1,valid\n',
        "PNG/valid/patient3/study2/v.png": PNG,
    }
    [exam], rejected = exams_of(write(tmp_path / "in", files))
    assert (exam.exam_id, exam.patient_id, exam.split) == (
        "patient3/study2",
        "patient3",
        "validation",
    )
    assert labelled(exam.report) == ["edema"]
    assert (exam.images[0].path.is_file(), exam.labels, rejected) == (True, {}, {})
