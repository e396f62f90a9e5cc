import csv
import gzip
import io

import openpyxl
import pytest
from django.core.management import CommandError

from accounts.models import Dataset
from tests.database.building import command
from tests.database.validation.scores.scoring import scores_by_exam, write_scores
from validation.scores import rejections, tables
from validation.scores.lookup import find_model
from validation.scores.models import Model, ScoreImport
from validation.scores.reading import findings_of, own_exams

PLAIN = "exam_id,mass,nodule\ne1,0.7,0.1\ne2,0.25,0.9\n"


def scores(content, *options, name="scores.csv", model="Vendor"):
    result = command(
        "scores", write_scores(content, name), "--dataset=ward", "--model", model, *options
    )
    return result, Model.objects.get(pk=result["id"])


def workbook(*rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


SPELLINGS = {
    "plain.csv": PLAIN,
    "packed.csv.gz": gzip.compress(PLAIN.encode()),
    "german.csv": "Exam ID;Mass;Nodule\r\ne1;0,7;0,1\r\n;;\r\ne2;0,25;0,9\r\n".encode("utf-16"),
    "titled.tsv": "Results\n\naccession\tMass (%)\tNodule (%)\nE1\t70%\t10 %\ne2 \t25%\t90%\n",
    "pandas.csv": ",exam_id,mass,mass_prob,noduleScore\n0,e1,1,.7,.1\n1,e2,0,2.5e-1,.9\n",
    "joined.csv": "exam_id,mass,nodule\ne1,0.7,0.1,,\nexam_id,mass,nodule\ne2,0.25,0.9\n",
    "described.csv": "MRN,Name,exam_id,date,p_mass,p_nodule\n1,A,e1,x,.7,.1\n2,B,e2,y,.25,.9\n",
    "unnamed.csv": "which,mass,nodule\ne1,0.7,0.1\ne2,0.25,0.9\n",
    "long.csv": "exam_id,finding,score\ne1,mass,.7\ne2,Mass ,.25\ne2,nodule,.9\ne1,nodule,.1\n",
    "labelled.csv": "exam_id,label,class,prob\ne1,1,mass,.7\ne2,0,mass,.25\ne2,1,nodule,.9\ne1,0,nodule,.1",
    "lines.jsonl": '{"exam_id":"e1","mass":0.7,"nodule":0.1}\n{"nodule":0.9,"mass":0.25,"exam_id":"e2"}',
    "book.xlsx": workbook(["exam_id", "mass", "nodule"], ["e1", 0.7, 0.1], ["e2", 0.25, 0.9]),
}


def test_a_table_gives_the_same_scores_however_it_was_saved(ward):
    for name, content in SPELLINGS.items():
        result, model = scores(content, name=name, model=name)
        assert scores_by_exam(model, "mass") == {"e1": 0.7, "e2": 0.25}, name
        assert scores_by_exam(model, "nodule") == {"e1": 0.1, "e2": 0.9}, name
        assert (result["model"], result["exams"], result["missing"]) == (name, 2, 2)
        left_out = ["column mass"] if name == "pandas.csv" else []
        assert [each["item"] for each in result["rejected"]] == left_out, name


def test_every_faulty_row_is_counted_and_listed_and_a_failed_exam_stays(ward):
    result, model = scores(
        "exam_id,mass,nodule\n"
        "e1,0.1,0.2\n"
        "e1,0.1,0.2\n"
        "e2,0.3,0.4\n"
        "e2,0.9,0.4\n"
        "e3,,ERROR\n"
        "stranger,0.5,0.5\n"
        ",0.5,0.5\n"
        "1.2E+11,0.5,0.5\n"
        "e4,0,5,0,5\n"
    )
    assert scores_by_exam(model, "mass") == {"e1": 0.1, "e2": None, "e3": None}
    assert scores_by_exam(model, "nodule") == {"e1": 0.2, "e2": 0.4, "e3": None}
    assert len(own_exams(model)) == 3
    counts = {"exams": 2, "partly_scored": 1, "unscored": 1, "missing": 1, "unmatched": 3}
    counts |= {"repeated": 1, "contradicted": 2, "broken": 1, "unreadable": 1}
    assert {name: result[name] for name in counts} == counts
    listed = {each["item"]: each["cause"] for each in result["rejected"]}
    expected = {
        "line 3: e1": "repeats",
        "line 4: e2": "disagree",
        "line 5: e2": "disagree",
        "line 6: e3": "nodule is no number",
        "line 7: stranger": "no exam here",
        "line 8": "empty",
        "line 9: 1.2E+11": "rounded",
        "line 10": "more cells",
    }
    assert listed.keys() == expected.keys()
    assert all(cause in listed[item] for item, cause in expected.items())


@pytest.mark.parametrize(("rule", "score"), [("highest", 0.75), ("mean", 0.5)])
def test_rows_that_disagree_are_combined_only_if_asked(ward, rule, score):
    table = "exam_id,finding,score\ne1,mass,.25\ne1,mass,.75\ne2,mass,\ne2,mass,.1\n"
    assert scores_by_exam(scores(table, "--repeats", rule)[1], "mass") == {"e1": score, "e2": 0.1}


def test_only_so_many_are_listed_but_all_are_counted(ward, monkeypatch):
    monkeypatch.setattr(rejections, "MOST_LISTED", 2)
    monkeypatch.setattr(tables, "CELLS_AT_ONCE", 6)
    result, _ = scores(PLAIN + "".join(f"x{n},1,1\n" for n in range(5)))
    assert result["unmatched"] == 5
    items = [each["item"] for each in result["rejected"]]
    assert items == ["line 4: x0", "line 5: x1", "3 more, too many to list"]


def test_the_scale_is_found_and_thresholds_are_kept_exactly(ward):
    table = "exam_id,mass,nodule,fracture\ne1,-2.5,70,Yes\ne2,3,1e3,negative\n"
    result, model = scores(table, "--threshold=0", "--threshold=Nodule=70,5")
    found = {each.key: (each.scale, each.threshold) for each in findings_of(model)}
    assert found == {"mass": ("score", 0), "nodule": ("score", 70.5), "fracture": ("yes-no", 0.5)}
    assert scores_by_exam(model, "fracture") == {"e1": 1, "e2": 0}
    assert result["warnings"] == []

    _, model = scores("exam_id,mass\ne1,70.1%\ne2,5%\n", "--threshold=0.701", model="Percent")
    [finding] = findings_of(model)
    assert finding.scale == "probability"
    assert scores_by_exam(model, "mass")["e1"] == finding.threshold
    assert findings_of(scores(PLAIN, "--not-probabilities", model="Raw")[1])[0].scale == "score"


def test_columns_can_stand_for_several_findings_and_findings_for_several_columns(ward):
    table = "exam_id,lesion,left,right,mass,hydrothorax,quality\ne1,.1,.2,.6,.3,.4,.9\ne2,.5,.7,,.3,.4,.9"
    result, model = scores(
        table,
        "--column=Lesion=nodule+Mass",
        "--column=left=pneumothorax",
        "--column=right=pneumothorax",
        "--column=mass=",
    )
    names = {each.key: each.name for each in findings_of(model)}
    assert names == {
        "mass+nodule": "mass or nodule",
        "pneumothorax": "pneumothorax",
        "pleural-effusion": "pleural effusion",
    }
    assert scores_by_exam(model, "pneumothorax") == {"e1": 0.6, "e2": 0.7}
    assert scores_by_exam(model, "mass") == {"e1": None, "e2": None}
    assert [each["item"] for each in result["rejected"]] == ["column quality"]
    assert "hydrothorax was taken for pleural effusion" in result["warnings"][0]


def test_the_same_scores_add_nothing_and_others_are_a_new_version(ward):
    _, first = scores(PLAIN)
    again, same = scores(SPELLINGS["long.csv"], model="vendor")
    assert (same, again["is_new"]) == (first, False)
    other, second = scores(PLAIN.replace("0.7", "0.8"))
    assert other["model"] == "Vendor v2"
    assert find_model(ward, "Vendor") == find_model(ward, "vendor V2") == second
    assert find_model(ward, first.pk) == first
    with pytest.raises(CommandError, match="another version"):
        scores(PLAIN, "--model-version=v2")


UNUSABLE = [
    ("", [], "is empty"),
    (b"\x89PNG\x00\x81\x8d\xff\x00", [], "not text"),
    ("exam_id,mass\n", [], "no rows"),
    ("exam_id\ne1\n", [], "no column of scores"),
    ("exam_id,mass\nx,0.5\n", [], "No row of scores.csv names an exam"),
    ("exam_id,okapi\ne1,0.5\n", [], "No column with scores stands for a finding"),
    ("exam_id,mass\ne1,high\n", [], "No column with scores stands for a finding"),
    ("exam_id,mass,Mass\ne1,0.5,0.6\n", [], "two columns named"),
    (",mass\n1,0.5\n", [], "no column named exam_id"),
    ('exam_id,mass\ne1,"1,234"\ne2,987\n', [], "decimals or thousands"),
    ("exam_id;mass\ne1;3.400\ne2;0,5\n", [], "like 3.400 could mark"),
    ("exam_id;mass\ne1;1 250,5\ne2;0,5\n", [], "like 1 250,5 could mark"),
    (PLAIN, ["--id-column=case"], "no column named 'case'"),
    (PLAIN, ["--score-column=mass"], "needs both"),
    (PLAIN, ["--column=mass=okapi"], "no finding 'okapi'"),
    (PLAIN, ["--column=okapi=mass"], "no scores under 'okapi'"),
    (PLAIN, ["--threshold=50"], "same scale"),
    (PLAIN, ["--threshold=nan"], "not a number"),
    (PLAIN, ["--threshold=okapi=0.5"], "stands for no finding"),
    (PLAIN, ["--model=Run 3"], "own runs"),
    (PLAIN, ["--model= "], "needs a name"),
]


def test_an_unusable_table_is_refused_with_its_cause_and_leaves_nothing(ward, monkeypatch):
    for content, options, cause in UNUSABLE:
        with pytest.raises(CommandError, match=cause):
            scores(content, *options)
    monkeypatch.setattr(tables, "MAX_SCORES", 3)
    with pytest.raises(CommandError, match="over 3 scores"):
        scores(PLAIN)
    assert not Model.objects.exists() and not ScoreImport.objects.exists()


def test_a_published_table_imports_as_it_is(real_data, tmp_path):
    """On a part of the label table, since the whole takes long to import."""
    published = real_data / "scores" / "chexnet-scores.csv.gz"
    with gzip.open(published, "rt") as file:
        given = {row["Image Index"]: row for row in csv.DictReader(file)}
    with gzip.open(real_data / "chestx-ray14" / "Data_Entry_2017_v2020.csv.gz", "rt") as file:
        lines = file.readlines()[:1001]
    (tmp_path / "Data_Entry_2017_v2020.csv").write_text("".join(lines))
    command("ingest", tmp_path, "--dataset=nih")
    result = command("scores", published, "--dataset=nih", "--model=CheXNet")
    shared = given.keys() & {line.partition(",")[0] for line in lines}
    assert (result["exams"], result["unmatched"]) == (len(shared), 22_433 - len(shared))
    assert len(result["findings"]) == 14 and not result["warnings"]
    model = find_model(Dataset.objects.get(), "chexnet")
    assert scores_by_exam(model, "pleural-thickening") == {
        name: float(given[name]["prob_Pleural_Thickening"]) for name in shared
    }
