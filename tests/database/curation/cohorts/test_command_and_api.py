import pyarrow.parquet as pq
import pytest
from django.core.management import CommandError

from tests.database.building import client_of, command, run_jobs, url


def test_the_command_makes_a_cohort_once_and_writes_its_manifest(ward, tmp_path):
    asked = ["cohort", "Sited", "--dataset=ward", "--sexes=f,m", "--attribute=Site!=south"]
    made = command(*asked, "--attribute=bmi>=20", "--sample=5")
    assert (made["exams"], made["splits"], made["frozen"]) == (2, {"train": 1, "test": 1}, False)
    assert command(*asked, "--sample=5", "--attribute=bmi>=20") == made
    with pytest.raises(CommandError, match="already, with other criteria"):
        command(*asked)
    path = tmp_path / "sited.parquet"
    assert command("cohort", "sited", "--dataset=ward", f"--manifest={path}")["frozen"]
    assert pq.read_table(path)["exam_id"].to_pylist() == ["b", "e"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ids.txt", b"a\r\n\r\nd\r\nzz\r\n"),
        ("ids.txt", "a, d, zz".encode("utf-16")),
        ("ids.csv", b"\xef\xbb\xbfTrial\n\nAge;Accession Number\n1;a\n2;d\n3;zz\n4;a\n"),
    ],
)
def test_a_list_of_ids_is_read_as_people_save_it(ward, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    made = command("cohort", "Listed", "--dataset=ward", f"--ids={tmp_path / name}")
    assert (made["exams"], made["unmatched"]) == (2, ["zz"])


def test_a_program_makes_changes_lists_and_deletes_a_cohort(ward, curator):
    client = client_of(curator)

    def send(method, address, **body):
        answer = getattr(client, method)(address, body, "application/json")
        run_jobs()
        return answer

    attributes = client.get(url("api-exam-attributes", ward)).json()["results"]
    assert attributes[1]["commonest"] == {"North": 2, "South": 2, "=East": 1}
    cohorts = url("api-cohorts", ward)
    assert send("post", cohorts, name="Typo", criteria={"age": 18}).status_code == 400
    made = send("post", cohorts, name="Listed", ids=["p1", "p9"], ids_of="patients").json()
    assert made["unmatched"] == ["p9"]
    address = url("api-cohort", ward, made["id"])
    send("patch", address, criteria={"age_from": 0})
    assert [step["exams"] for step in client.get(address).json()["flow"]] == [6, 3, 2]
    first = client.get(f"{address}exams/?limit=1").json()
    second = client.get(first["next"]).json()
    assert [page["results"][0]["exam_id"] for page in (first, second)] == ["a", "b"]
    assert second["next"] is None
    assert send("delete", address).status_code == 204
    assert client.get(cohorts).json()["results"] == []
