"""Every route against every role, and against a reader under embargo who is an admin too."""

import re
import shutil
from pathlib import Path

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from accounts.models import Role
from catalog.datasets import create_dataset
from common.refusal import Refusal
from corpus.models import Image
from curation.searches import create_search
from jobs.dispatch import create_job
from review import grading, references, studies
from review.model_opinions import check_run
from tests.database import building
from tests.database.building import client_of, command, grade, member, run_jobs, write_table
from training.comparison import compare_runs
from training.runs import create_run

PUBLIC = {"sign-in", "join"}
SIGNED_IN = {"home", "datasets", "password", "sign-out"}
ROLES = {
    "reader": "reading read case-image grade aid sign-off",
    "curator": """exams exam exam-image job-status tagger next-sentences decide tagging-progress
        refresh-queue coverage-chart sentences sentence rules write-rule rule approve-rule
        revoke-rule ontology new-finding export-ontology finding label-sets build-label-set
        label-noise search label-set compare-label-sets positives suspects""",
    "admin": """imports import people change-roles new-link jobs job cancel-job retry-job
        set-overlap import-ontology finding-fate download-labels runs run run-curves finding-curves
        studies new-study study edit-study question assign-reader unassign-reader open-study
        close-study delete-draft grades upload-reference adjudicate compare-run study-results
        study-roc study-forest study-table agreement agreement-forest agreement-table file-results
        file-forest file-table compare-runs score predictions""",
}
NEEDS = {route: {role} for role, routes in ROLES.items() for route in routes.split()}
NEEDS["dataset"] = set(Role.values)
TINY = {"epochs": "1", "image_size": "32", "crop_size": "32", "blocks": "1,1", "growth": "2"}


def routes(patterns=None, parameters=()):
    for pattern in patterns or get_resolver().url_patterns:
        own = (*parameters, *pattern.pattern.converters)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, own)
        else:
            yield pattern.name, own


class World:
    """A dataset that has been through the whole loop, with one closed and one open study."""

    def __init__(self):
        self.dataset = dataset = create_dataset("Ward", None)
        self.people = {role: member(dataset, role, role) for role in Role.values}
        admin = self.people["admin"]
        self.both = member(dataset, "both", "admin", "reader")
        source = building.ingest_for_study(dataset)
        building.tag(dataset, admin, "Zebra stripes are normal.", "mass")
        building.build_labels(dataset)
        label_set = building.build_labels(dataset, trust="suggestions")
        self.run = create_run(label_set, admin, "quick", TINY)
        search = create_search(dataset, admin, dataset.findings.get(key="mass"), "stripes, zebra")
        run_jobs()
        self.run.refresh_from_db()
        readers = [self.people["reader"], self.both]
        self.closed = building.open_study(dataset, admin, readers, split="validation", positives=4)
        for assignment in self.closed.assignments.all():
            for position in range(len(assignment.order)):
                grade(
                    assignment, position, "present" if assignment.order[position] % 2 else "absent"
                )
        studies.close_study(self.closed, admin)
        references.adjudicate(self.closed, admin, {})
        self.open = building.open_study(dataset, admin, readers, run=self.run, design="sequential")
        grade(
            self.open.assignments.first(), 0, "present", rating=6, comment="Zebra of another reader"
        )
        grades = write_table([]).with_name("grades.csv")
        grades.write_text("case,reader,finding,answer\n1,a,x,1\n1,b,x,0\n")
        upload = create_job(
            "analyse-file",
            dataset,
            admin,
            path=str(grades),
            analysis="agreement",
            model="",
            report="",
        )
        run_jobs()
        exam = dataset.exams.get(source_id="test-exam-3")
        self.values = {
            **{"slug": dataset.slug, "user_id": self.people["curator"].pk, "job_id": upload.pk},
            **{"import_id": source.pk, "exam_id": exam.pk, "image_id": exam.images.first().pk},
            **{"sentence_id": building.sentence(dataset, "Zebra stripes are normal.").pk},
            **{"rule_id": dataset.rules.get(name="Something is normal").pk, "search_id": search.pk},
            **{
                "finding_id": dataset.findings.first().pk,
                "label_set_id": label_set.pk,
                "key": "mass",
            },
            **{"run_id": self.run.pk, "column": 6, "study_id": self.open.pk, "number": 0},
            **{
                "question_id": self.open.questions.get().pk,
                "assignment_id": self.open.assignments.first().pk,
            },
            **{
                "position": 0,
                "view": "frontal",
                "form": "pixels",
                "table": "agreement",
                "token": "x",
            },
        }

    def addresses(self, **other):
        for name, parameters in routes():
            if name in NEEDS:
                yield (
                    name,
                    reverse(
                        name, kwargs={each: (self.values | other)[each] for each in parameters}
                    ),
                )


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield World()
        transaction.set_rollback(True)


def request(client, method, address):
    """With whatever it changed rolled back."""
    with transaction.atomic():
        response = getattr(client, method)(address)
        response.body = response.getvalue()
        transaction.set_rollback(True)
    return response


def test_every_route_is_listed():
    assert {name for name, _ in routes()} == PUBLIC | SIGNED_IN | NEEDS.keys()


@pytest.mark.parametrize("role", Role.values)
def test_each_role_reaches_its_own_routes_and_no_others(world, role):
    client, holds = client_of(world.people[role]), {role, "curator"} if role == "admin" else {role}
    for name, address in world.addresses():
        statuses = {request(client, method, address).status_code for method in ("get", "post")} - {
            405
        }
        assert statuses == {403} if holds.isdisjoint(NEEDS[name]) else 403 not in statuses, name


def test_strangers_are_sent_to_sign_in_and_other_datasets_objects_do_not_exist(world):
    outsider = client_of(member(create_dataset("Other", None), "outsider", *Role.values))
    for name, address in world.addresses():
        for method in ("get", "post"):
            assert request(Client(), method, address).url.startswith("/sign-in/"), name
            assert request(outsider, method, address).status_code in (404, 405), name
            if re.search(r"/\d+/", address):
                borrowed = address.replace("/ward/", "/other/")
                assert request(outsider, method, borrowed).status_code in (404, 405), name


def test_every_write_needs_a_csrf_token(world):
    client = Client(enforce_csrf_checks=True)
    client.force_login(world.both)
    assert {client.post(address).status_code for _, address in world.addresses()} == {403}


def test_every_page_of_a_closed_study_opens(world):
    client = client_of(world.people["admin"])
    for name, address in world.addresses(
        study_id=world.closed.pk, question_id=world.closed.questions.get().pk
    ):
        if name.startswith("study-") or name in ("grades", "adjudicate", "question"):
            assert request(client, "get", address).status_code == 200, name


def test_a_reader_learns_nothing_of_the_test_split_by_any_route_even_as_an_admin(world):
    secrets = (b"test-exam", b"Zebra", b"2 positive", b"mean AUC")
    first_set, seen = world.dataset.label_sets.last().pk, set()
    sighted, blind = client_of(world.people["admin"]), client_of(world.both)
    for name, address in world.addresses():
        for query in (f"?with={first_set}", "?search=zebra"):
            seen |= {
                secret
                for secret in secrets
                if secret in request(sighted, "get", address + query).body
            }
            response = request(blind, "get", address + query)
            everything = response.body + response.serialize_headers()
            assert not [secret for secret in secrets if secret in everything], name
            if name in ("exam", "exam-image", "sentence", "finding-curves", "grades", "question"):
                assert response.status_code in (403, 404), name
    assert seen == set(secrets)

    queue = building.url("next-sentences", world.dataset)
    for selection in ({}, {"sentence": world.values["sentence_id"]}, {"order": "frequency"}):
        assert (
            b"Zebra" not in blind.post(queue, {"selection": selection}, "application/json").content
        )


def test_the_aid_comes_only_after_the_unaided_answer_and_locks_it(world):
    assignment = world.open.assignments.get(user=world.both)
    assert (
        b'"score"'
        not in client_of(world.both).get(building.url("read", world.dataset, world.open.pk)).content
    )
    for too_soon in (
        lambda: grading.reveal_aid(assignment, 0),
        lambda: grade(assignment, 0, "present", rating=5, aided=True),
        lambda: grade(assignment, 0, "present"),
    ):
        with pytest.raises(Refusal):
            too_soon()
    grade(assignment, 0, "absent", rating=2)
    [aid] = grading.reveal_aid(assignment, 0)
    assert 0 < aid["score"] < 1
    assert len(aid["heat"]) == 2
    with pytest.raises(Refusal, match="locked"):
        grade(assignment, 0, "present", rating=5)


def test_an_aided_study_is_analysed_against_its_reference_and_other_runs_are_post_hoc(
    world, tmp_path
):
    study, admin = world.open, world.people["admin"]
    truth = {case.pk: number % 2 for number, case in enumerate(study.cases.all())}
    for assignment in study.assignments.all():
        for position, case in enumerate(assignment.order):
            grade(assignment, position, "absent", rating=3)
            grading.reveal_aid(assignment, position)
            grade(
                assignment,
                position,
                ("absent", "present")[truth[case]],
                rating=1 + 5 * truth[case],
                aided=True,
            )
    studies.close_study(study, admin)
    lines = [f"{case.exam.source_id},cardiomegaly,{truth[case.pk]}" for case in study.cases.all()]
    (tmp_path / "truth.csv").write_text("\n".join(["case,finding,truth", *lines]))
    references.upload_reference(study, admin, tmp_path / "truth.csv")
    studies.compare_run(study, admin, world.run)
    run_jobs()
    [row] = world.dataset.studies.get(pk=study.pk).results
    assert (row["aid"]["mrmc"]["auc"], row["aid"]["better"], row["aid"]["worse"]) == (
        [1, 0.5],
        6,
        0,
    )
    assert row["threshold_basis"].startswith("readers' grades on 8 validation cases")
    assert row["post_hoc"][0]["model_aar"] == row["model_aar"]
    assert (
        b"post hoc"
        in client_of(admin).get(building.url("study-results", world.dataset, study.pk)).content
    )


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


def test_new_exams_are_scored_from_the_browser(world, tmp_path):
    archive = shutil.make_archive(
        tmp_path / "new", "zip", write_table([{"exam_id": "new", "frontal": 7}]).parent
    )
    client, address = (
        client_of(world.people["admin"]),
        building.url("score", world.dataset, world.run.pk),
    )
    with Path(archive).open("rb") as file:
        client.post(address, {"upload": file})
    run_jobs()
    download = re.search(r'href="([^"]+csv)"', client.get(address).content.decode())[1]
    header, row = client.get(download).getvalue().decode().splitlines()
    assert (header.count(","), row.count(","), row[:6]) == (40, 40, "new,0.")


def test_a_run_compared_with_itself_differs_in_nothing(world):
    comparison = compare_runs(world.run, world.run)
    assert comparison["exams"] == 12
    assert [(row["name"], row["positives"], row["difference"]) for row in comparison["rows"]] == [
        ("cardiomegaly", 4, 0)
    ]
    assert comparison["summaries"][0][1] == pytest.approx(world.run.summary)
