from tests.database.validation.scores.scoring import import_scores
from validation.scores.exam_scores import outside_scores


def test_an_exam_has_the_scores_and_alerts_of_the_models_that_list_it(ward):
    table = "exam_id,mass,nodule\ne1,0.7,0.69\ne2,,\n"
    model = import_scores(ward, table, thresholds={"": 0.7})
    first, failed, unlisted, _ = map(outside_scores, ward.exams.order_by("source_id"))
    assert [(each.finding.key, each.score, each.is_alert) for each in first[0][1]] == [
        ("mass", 0.7, True),
        ("nodule", 0.69, False),
    ]
    assert (failed, unlisted) == ([(model, [])], [])
