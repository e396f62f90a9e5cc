from tests.database.building import client_of
from tests.database.review.steps import address, csv_rows
from tests.database.review.trials import open_trial

BOX = {"view": "frontal", "x": 30, "y": 5, "width": 6, "height": 35}  # The images are 36 by 40.


def test_scores_and_marks_are_checked_and_the_final_ones_exported(dataset, admin, readers):
    study = open_trial(dataset, admin, "ab", scale="score", marks="box")
    client = client_of(readers[0])

    def refusal(**given):
        body = {"position": 0, "answer": "present", "rating": 50, **given}
        answer = client.post(address("api-grade", study), body, "application/json")
        return answer.json().get("error", {}).get("message", "")

    assert "0 to 49 go with absent" in refusal(rating=49)
    assert "outside the frontal image" in refusal(marks=[BOX | {"width": 7}])
    assert "need a width and a height" in refusal(marks=[{"view": "frontal", "x": 1, "y": 1}])
    assert refusal(marks=[BOX | {"x": 1}]) == refusal(marks=[BOX]) == ""
    assert refusal(position=1, answer="absent", rating=0) == ""

    organiser = client_of(admin)
    [row] = csv_rows(organiser.get(address("study-marks", study)))
    assert {name: row[name] for name in BOX} == {name: str(value) for name, value in BOX.items()}
    assert (row["image_width"], row["image_height"], row["counts"]) == ("36", "40", "1")
    grades = csv_rows(organiser.get(address("grades", study)))
    assert [(each["rating"], each["marks"]) for each in grades[1:]] == [("50", "1"), ("0", "0")]
