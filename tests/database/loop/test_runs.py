import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from common.refusal import Refusal
from corpus.embargoes import impose_embargo
from corpus.models import Image
from ml import tasks
from ml.run_folder import RunFolder
from review.model_answers import check_run
from tests.database.building import client_of, command, member, run_jobs, url, write_table
from training.comparison import compare_runs
from training.model_cards import model_card
from training.models import Run
from training.new_exams import request_scores
from training.runs import delete_run
from training.scoring import stored_predictions


def test_a_model_is_refused_for_patients_that_it_trained_on(world):
    with pytest.raises(Refusal, match="trained on patients"):
        check_run(world.run, [], [world.dataset.exams.get(source_id="train-exam-1").pk])


def test_predict_scores_new_files_as_the_study_did_and_stores_nothing(world):
    opinion = world.open.questions.get().opinions.exclude(case__lateral=None).first()
    row = {view: getattr(opinion.case, view).file.read_bytes() for view in ("frontal", "lateral")}
    images = Image.objects.count()
    result = command(
        "predict",
        "--run",
        world.run.pk,
        write_table([{"exam_id": "new", **row}, {"exam_id": "bare", "report": "x"}]),
    )
    assert result["predictions"]["new"]["cardiomegaly"] == pytest.approx(opinion.score, abs=1e-5)
    assert (len(result["rejected"]), Image.objects.count()) == (1, images)


def test_new_images_are_scored_from_the_browser_as_the_run_scored_them(world):
    exam = world.dataset.exams.get(source_id="test-exam-3")
    client, address = client_of(world.people["admin"]), url("score", world.dataset, world.run.pk)
    client.post(
        address,
        {i.view: SimpleUploadedFile("new.png", i.file.read_bytes()) for i in exam.images.all()},
    )
    run_jobs()
    download = re.search(r'href="([^"]+csv)"', client.get(address).content.decode())[1]
    _, row = client.get(download).getvalue().decode().splitlines()
    name, *scores = row.split(",")
    stored = list(stored_predictions(world.run, exam.pk).values())
    assert (name, list(map(float, scores))) == ("new.png", pytest.approx(stored, abs=1e-5))


def test_a_downloaded_model_scores_alike_without_the_site(world, tmp_path):
    client = client_of(world.people["admin"])
    archive = zipfile.ZipFile(
        io.BytesIO(client.get(url("download-run", world.dataset, world.run.pk)).getvalue())
    )
    archive.extractall(tmp_path)
    assert "Resize it to 32 x 32" in (tmp_path / "MODEL_CARD.md").read_text()
    exam = world.dataset.exams.get(source_id="test-exam-3")
    scores = tasks.score_pictures(RunFolder(tmp_path), [image.file for image in exam.images.all()])
    assert scores == pytest.approx(stored_predictions(world.run, exam.pk), abs=1e-5)


def test_an_exams_heat_maps_are_drawn_once_for_the_views_that_it_has(world):
    exam = world.dataset.exams.get(source_id="test-exam-0")
    client, address = (
        client_of(world.people["curator"]),
        url("heat-maps", world.dataset, world.run.pk, exam.pk),
    )
    client.get(address)
    run_jobs()
    maps = client.get(address).context["heat"]["maps"]
    assert (len(maps), len(maps[0]), world.dataset.jobs.filter(kind="heat-maps").count()) == (
        40,
        1,
        1,
    )


def test_a_run_compared_with_itself_differs_in_nothing(world):
    comparison = compare_runs(world.run, world.run)
    assert comparison.exams == 12
    assert [(row.name, row.positives, row.difference) for row in comparison.findings] == [
        ("cardiomegaly", 4, 0)
    ]
    assert vars(comparison.summaries[0][1]) == pytest.approx(world.run.summary)


def test_the_score_page_shows_only_ones_own_upload(world):
    colleague = member(world.dataset, "colleague", "admin")
    job = request_scores(world.run, colleague, write_table([]))
    job.state = "done"
    job.result = {"predictions": {"their-exam": {"mass": 0.5}}, "rejected": [], "warnings": []}
    job.save()
    address = f"{url('score', world.dataset, world.run.pk)}?job={job.pk}"
    assert b"their-exam" in client_of(colleague).get(address).content
    assert b"their-exam" not in client_of(world.people["admin"]).get(address).content


def test_a_curator_can_follow_heat_maps_that_a_colleague_asked_for(world):
    exam = world.dataset.exams.get(source_id="test-exam-1")
    address = url("api-heat-maps", world.dataset, world.run.pk, exam.pk)
    asked = client_of(world.people["admin"]).post(address).json()
    curator = client_of(world.people["curator"])
    assert curator.post(address).json()["id"] == asked["id"]
    assert curator.get(url("api-job", world.dataset, asked["id"])).status_code == 200
    assert client_of(world.both).post(address).status_code == 404


def test_a_reader_of_validation_cases_sees_nothing_that_the_model_learnt(world):
    admin, dataset, run = world.people["admin"], world.dataset, world.run
    impose_embargo("a study", admin, dataset, "validation")
    client, exam = client_of(admin), dataset.exams.get(source_id="train-exam-1")
    for route in ("suspects", "run-curves", "download-run"):
        assert client.get(url(route, dataset, run.pk)).status_code == 403
    assert client.get(url("heat-maps", dataset, run.pk, exam.pk)).status_code == 403
    answer = client.get(url("api-run", dataset, run.pk)).json()
    assert (answer["summary"], answer["history"], answer["results"]) == (None, None, None)
    page = client.get(url("run", dataset, run.pk)).content.decode()
    assert not [word for word in ("Epoch", "AUC", "validation exams") if word in page]


def test_a_run_that_a_study_uses_is_kept(world):
    with pytest.raises(Refusal, match="reader study uses"):
        delete_run(world.run, world.people["admin"])


def test_figures_from_other_checkpoints_than_the_weights_say_so(world):
    run = Run.objects.get(pk=world.run.pk)
    assert "Every figure is from the saved weights, of epoch 1" in model_card(run)
    run.results.summary_epochs["dice"] = 7
    run.results.summary.dice = 0.987
    own = f"{run.results.saved_weights_summary.dice:.3f}"
    card = model_card(run)
    assert "no one model gives them all" in card
    assert re.search(rf"DICE *\| *{own} *\| *0.987 *\| *7 *\|", card)
