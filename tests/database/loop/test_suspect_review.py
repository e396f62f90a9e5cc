import uuid

from tests.database.building import client_of, url
from training.suspects import suspect_labels


def test_a_runs_suspects_are_walked_in_order_and_a_wrong_one_leads_to_its_sentence(world):
    client, dataset, run = client_of(world.people["curator"]), world.dataset, world.run
    setup = client.get(url("review-suspects", dataset, run.pk)).context["setup"]
    assert [(each["exam"], each["finding"], each["isPresent"]) for each in setup["calls"]] == [
        (each.exam_id, each.key, each.is_present) for each in suspect_labels(run).labels
    ]
    exam = dataset.exams.get(source_id="train-exam-3")
    given = {"key": uuid.uuid4(), "exam": exam.pk, "finding": "cardiomegaly"}
    client.post(setup["marksUrl"], given | {"answer": "label-wrong"}, "application/json")
    *_, row = client.get(url("suspect-review", dataset, run.pk)).context["doubted"]
    assert (row.exam, row.call.cell.is_present) == (exam, True)
    assert [each.sentence.text for each in row.sentences] == ["Mild cardiomegaly."]
