from corpus.models import Image
from tests.database.building import ingest
from tests.database.validation.scores.scoring import import_scores, scores_by_exam
from validation.scores.exam_keys import AMBIGUOUS, KeyKind, match_exams


def matched(dataset, *keys, likeliest=KeyKind.EXAM_ID):
    names = dict(dataset.exams.values_list("pk", "source_id")) | {0: None, AMBIGUOUS: "several"}
    return [names[pk] for pk in match_exams(dataset, keys, likeliest).exam_ids]


def add(dataset, *names, **images):
    ingest(dataset, [{"exam_id": name, "report": "Mass.", **images} for name in names])


def test_ids_are_found_as_spreadsheets_and_scripts_change_them(dataset):
    add(dataset, "007", "0042", "Ab1", "c2", "C2", "x.png")
    assert matched(dataset, "7", "42", "ab1", "x", "c2", "") == [
        "007",
        "0042",
        "Ab1",
        "x.png",
        "c2",
        None,
    ]
    # These have kept their zeros, so 42 is another exam. So is ab1 beside Ab1.
    assert matched(dataset, "007", "42", "Ab1", "ab1") == ["007", None, "Ab1", None]


def test_a_column_holds_one_kind_of_key(dataset):
    add(dataset, "1", "2", "3")
    for name, accession in (("1", "2"), ("2", "9")):
        dataset.exams.filter(source_id=name).update(accession=accession, study_uid=f"1.2.{name}")
    assert matched(dataset, "2", "3", "9") == ["2", "3", None]
    assert matched(dataset, "2", "3", "9", likeliest=KeyKind.ACCESSION) == ["1", "3", "2"]
    assert matched(dataset, "1.2.2", "1.2.1", "1.2.7") == ["2", "1", None]
    dataset.exams.update(accession="same")
    assert matched(dataset, "same") == ["several"]


def test_images_of_one_name_are_told_apart_by_their_folders(dataset):
    add(dataset, "a", frontal=1, lateral=2)
    add(dataset, "b", frontal=3)
    assert matched(dataset, "A-frontal.jpg", r"C:\x\a-lateral.png", "b-frontal") == ["a", "a", "b"]
    model = import_scores(
        dataset, "file,mass\na-frontal.png,.2\na-lateral.png,.6\nb-frontal.png,.3"
    )
    assert scores_by_exam(model, "mass") == {"a": 0.6, "b": 0.3}
    assert not model.imports.get().rejections.exists()

    for image in Image.objects.all():
        image.name = f"{image.view}.png"
        image.path = f"/data/{image.exam.source_id}/study1/{image.name}"
        image.save()
    keys = [
        "set/b/study1/frontal.png",
        "a/study1/frontal.png",
        "frontal.png",
        "z/study1/frontal.png",
    ]
    assert matched(dataset, *keys) == ["b", "a", "several", None]


def test_of_several_columns_of_ids_the_one_that_matches_is_taken(ward):
    model = import_scores(ward, "accession,id,mass\nA77,e1,0.5\nA78,e2,0.6\n")
    assert scores_by_exam(model, "mass") == {"e1": 0.5, "e2": 0.6}
