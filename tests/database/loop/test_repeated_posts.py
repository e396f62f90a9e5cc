"""Every route that takes a POST, sent twice, and sent after its object has moved on."""

import json
import uuid
from typing import NamedTuple

import pytest
from django.contrib import messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import resolve, reverse

from accounts.members import remove_user
from catalog.importing import create_import, request_preview
from corpus.formats.records import ReadOptions
from curation.checks.reading import close_check
from curation.ontology.findings import merge_or_retire
from curation.ontology.ontology_files import export_ontology
from curation.rules.approval import approve_rule, revoke_rule
from curation.tagging.tag_files import export_tags
from jobs.dispatch import cancel, retry
from review import studies
from tests.database import building
from tests.database.building import client_of, member, run_jobs, url, write_table
from tests.database.curation.checks.checking import draw
from tests.database.loop.walking import every_row, forms_on, rolled_back
from tests.database.training.on_features import run_with_newer_labels
from tests.database.validation.error_review.in_world import marks_to_post
from tests.database.validation.scores.in_world import SCORES
from tests.database.world import TINY
from tests.routes import addresses
from training.runs import create_run

# These say that something was asked or shown, and not that anything was made or changed.
BOOKKEEPING = (
    "sessions.Session",
    "accounts.SentForm",
    "accounts.AuditEvent",
    "checks.SampledReport",
)
COSTLY = ("training.Run", "review.Study", "curation.LabelSet", "curation.Tag", "review.Grade")
GRADES = b"case,reader,finding,answer\n1,a,x,1\n1,b,x,0\n"
# The scene has cases left to read, no removal, no archive, no encoder and no language model.
REFUSED_BOTH_TIMES = {
    "sign-off",
    "api-sign-off",
    "api-fetch",
    "api-lift-removal",
    "api-train-classifier",
    "api-ask-language-model",
}
# These need an encoder, a language model, or a tag file that differs from the dataset.
NOT_IN_THE_SCENE = {"train-classifier", "ask-language-model", "forget-faults", "take-differences"}
NEW_PASSWORD = "another long password"


class Scene(NamedTuple):
    """The world, with an object in every state that has a form of its own."""

    world: object
    user: object
    drafts: list
    preview: object
    undoable: object
    waiting: object
    cancelled: object
    approved: object
    refittable: object

    @property
    def variants(self):
        world = self.world
        yield {}
        for study in (world.closed, *self.drafts):
            own = {"study_id": study.pk, "question_id": study.questions.get().pk}
            yield own | {"assignment_id": study.assignments.first().pk}
        yield {"import_id": self.preview.pk, "job_id": self.waiting.job_id}
        yield {"import_id": self.undoable.pk, "job_id": self.cancelled.job_id}
        yield {"rule_id": self.approved.pk, "run_id": self.cancelled.pk}
        yield {"run_id": self.refittable.pk}
        yield {"check_id": world.open_check.pk}
        yield {"check_id": world.dataset.label_checks.get(name="Unread").pk}
        yield {"label_set_id": world.dataset.label_sets.last().pk}


@pytest.fixture
def scene(world, blank_charts):
    dataset = world.dataset
    user = member(dataset, "walker", "admin")
    user.is_superuser = True
    user.set_password("a long password")
    user.save()
    member(dataset, "spare", "reader")
    draw(dataset, user, name="Unread", size=2)
    draft = building.draft_study(dataset, user, title="Draft", split="validation")
    for name in ("first", "second"):
        studies.assign(draft, user, member(dataset, name, "reader"))
    approved = dataset.rules.get(name="Something is not there")
    approve_rule(approved, user)
    run_jobs()
    refittable = run_with_newer_labels(dataset, user)
    cancelled = create_run(world.run.label_set, user, "quick", TINY | {"seed": "1"})
    cancel(cancelled.job, user)
    waiting = create_run(world.run.label_set, user, "quick", TINY | {"seed": "2"})
    cancel(waiting.job, user)
    undoable = building.ingest(dataset, [{"exam_id": "later", "report": "Mass.", "frontal": 900}])
    undoable.images.update(view="unknown")
    preview = create_import(
        dataset, [write_table([{"exam_id": "new", "report": "Mass."}])], ReadOptions()
    )
    request_preview(preview, user, ReadOptions())
    run_jobs()
    retry(waiting.job, user)
    return Scene(world, user, [draft], preview, undoable, waiting, cancelled, approved, refittable)


def typed(scene):
    """By field name, what a person fills in wherever a form leaves it empty."""
    dataset, closed = scene.world.dataset, scene.world.closed
    case = closed.cases.first().exam.source_id
    mass = dataset.findings.get(key="mass")
    sampled = scene.world.open_check.sample.last().report.exam.source_id
    reference = f"exam_id,mass\n{sampled},1\n".encode()
    files = {
        "imports": ("exams.csv", b"exam_id,report\nuploaded,Mass.\n"),
        "upload-scores": SCORES,
        "import-ontology": ("ontology.toml", export_ontology(dataset).encode()),
        "transfer-tags": ("tags.jsonl", "".join(export_tags(dataset)).encode()),
        "upload-reference": ("truth.csv", f"case,finding,truth\n{case},cardiomegaly,1\n".encode()),
        "agreement": ("grades.csv", GRADES),
        "label-checks": ("reference.csv", reference),
        "upload-answers": ("reference.csv", reference),
        "new-cohort": ("ids.txt", case.encode()),
        "edit-cohort": ("ids.txt", case.encode()),
        "uploaded-references": ("reference.csv", reference),
        "score": ("new.png", dataset.exams.first().images.first().file.read_bytes()),
    }
    fields = {
        "name": "Typed",
        "title": "Typed",
        "username": "typed",
        "pattern": "okapi",
        "typed": "train-exam-1",
        "old_password": "a long password",
        "new_password1": NEW_PASSWORD,
        "new_password2": NEW_PASSWORD,
    }
    by_route = {
        "people": {"roles": "reader"},
        "label-noise": {"finding": mass.pk},
        "new-study": {"findings": dataset.findings.get(key="cardiomegaly").pk},
        "amend-study": {"reason": "Typed", "note": "Typed"},
        "assign-reader": {"user": member(dataset, "spare", "reader").pk},
    }
    return fields, by_route, files


def every_form(scene, client):
    """One of each route and button, filled in."""
    fields, by_route, files = typed(scene)
    dataset, values = scene.world.dataset, scene.world.values
    pages = [reverse(name) for name in ("datasets", "tokens", "password")]
    pages.append(f"{url('removals', dataset)}?patient={scene.undoable.exams.get().patient_id}")
    for variant in scene.variants:
        pages += [address for name, address in addresses(values, **variant) if "api-" not in name]
    found = {}
    for page in dict.fromkeys(pages):
        if page.partition("?")[0].endswith("/"):
            with rolled_back():
                html = client.get(page).getvalue()
            for form in forms_on(page, html):
                found.setdefault((form.route, form.button), form)
    for form in found.values():
        assert form.fields["form_key"] and form.fields["csrfmiddlewaretoken"], str(form)
        for name, value in (fields | by_route.get(form.route, {})).items():
            if name in form.fields and not any(form.fields[name]):
                form.fields[name] = value
        for name in form.fields.keys() & {"file", "upload", "frontal"}:
            form.fields[name] = files[form.route]
    return list(found.values())


def move_on(scene):
    """A colleague finishes, deletes or changes nearly everything that a form names."""
    world, colleague = scene.world, scene.world.people["admin"]
    dataset = world.dataset
    cancel(scene.waiting.job, colleague)
    studies.close_study(world.open, colleague)
    studies.delete_draft(scene.drafts[0], colleague)
    close_check(world.open_check, colleague)
    revoke_rule(dataset.rules.get(pk=scene.approved.pk), colleague)
    revoke_rule(dataset.rules.get(pk=world.values["rule_id"]), colleague)
    finding = dataset.findings.get(pk=world.values["finding_id"])
    merge_or_retire(finding, colleague, into=dataset.findings.get(key="mass"))
    remove_user(dataset, member(dataset, "curator"), colleague)
    client = client_of(colleague)
    assert client.delete(url("api-import", dataset, scene.preview.pk)).status_code == 204
    run_jobs()
    undone = client.post(url("api-undo-import", dataset, scene.undoable.pk))
    assert undone.status_code == 202, undone.content
    run_jobs()
    retry(scene.cancelled.job, colleague)


def costly_things():
    rows = every_row(BOOKKEEPING)
    builds = [job for job in rows["jobs.Job"] if job["kind"] == "build-labels"]
    return [len(builds), *(len(rows[model]) for model in COSTLY)]


def was_refused(answer):
    """By the message on the page that it ended on."""
    shown = answer.context["messages"] if answer.context else []
    return any(message.level == messages.ERROR for message in shown)


def test_every_form_acts_once_and_never_ends_on_an_error_page(scene):
    client = client_of(scene.user)
    forms = every_form(scene, client)
    faults, acted = [], set()
    before = every_row(BOOKKEEPING)
    for form in forms:
        with rolled_back():
            client.force_login(scene.user)
            answers = [form.send(client)]
            after_one, costly = every_row(BOOKKEEPING), costly_things()
            answers.append(form.send(client))
            if every_row(BOOKKEEPING) != after_one:
                faults.append(f"{form} acted twice")
            answers.append(form.send(client, redrawn=True))
            if costly_things() != costly:
                faults.append(f"{form} made a second one after Back")
        if after_one != before:
            acted.add(form.route)
        faults += [f"{form} gave {a.status_code}" for a in answers if a.status_code != 200]

    move_on(scene)
    for form in forms:
        with rolled_back():
            client.force_login(scene.user)
            if (status := form.send(client).status_code) != 200:
                faults.append(f"{form} gave {status} after its object had moved on")

    assert not faults, "\n".join(faults)
    assert acted >= {"runs", "new-study", "build-label-set", "close-study", "imports", "people"}
    never_sent = only_for_posts(scene) - {form.route for form in forms}
    assert never_sent == SCRIPTS | NOT_IN_THE_SCENE, sorted(never_sent)


SCRIPTS = {"next-sentences", "decide", "grade", "aid", "sign-off", "mark-error", "mark-suspect"}


def only_for_posts(scene):
    client = client_of(scene.user)
    pages = [pair for pair in addresses(scene.world.values) if "api-" not in pair[0]]
    with rolled_back():
        allowed = {name: client.options(address).get("Allow") for name, address in pages}
    return {name for name, methods in allowed.items() if methods == "POST"}


def bodies(scene):
    """By route, what a program or a page's script posts. The others take nothing."""
    world = scene.world
    values, dataset = world.values, world.dataset
    _, _, files = typed(scene)
    tag = {"sentences": [values["sentence_id"]], "kind": "negative", "key": str(uuid.uuid4())}
    grade = {
        "key": str(uuid.uuid4()),
        "position": 1,
        "question": 0,
        "answer": "absent",
        "rating": 1,
    }
    return {
        **marks_to_post(world),
        "api-score-imports": {"name": "Typed", "file": SCORES},
        "next-sentences": {},
        "decide": tag | {"action": "tag"},
        "grade": grade,
        "aid": {"position": 0},
        "api-grade": grade,
        "api-aid": {"position": 0},
        "api-members": {"username": "typed", "roles": ["reader"]},
        "api-imports": {"files": files["imports"]},
        "api-cohorts": {"name": "Typed"},
        "api-findings": {"name": "Typed"},
        "api-tags": tag,
        "api-undo-tag": {
            "key": str(building.tag(dataset, scene.user, "No cardiomegaly.", "negative"))
        },
        "api-tag-file": {"file": files["transfer-tags"]},
        "api-rules": {"pattern": "okapi", "kind": "negative"},
        "api-runs": {"label_set": values["label_set_id"], "preset": "quick"},
        "api-run-estimate": {"label_set": values["label_set_id"], "preset": "quick"},
        "api-predictions": {"files": files["score"]},
        "api-studies": {"title": "Typed", "findings": ["cardiomegaly"]},
        "api-hits": {"checked": [], "struck": []},
        "api-readers": {"username": "spare"},
        "api-study-conduct": {"reason": "Typed", "note": "Typed"},
        "api-reference": {"file": files["upload-reference"]},
        "api-disputes": {"present": [], "absent": []},
        "api-post-hoc": {"run": values["run_id"]},
        "api-label-checks": {"name": "Typed"},
        "api-upload-label-check": {"name": "Typed", "file": files["label-checks"]},
        "api-validations": {"model": world.validation.model_id},
        "api-uploaded-references": {"name": "Typed", "file": files["uploaded-references"]},
        "api-answers": {"file": files["upload-answers"]},
        "api-grade-files": {"file": files["agreement"]},
    }


def post(client, address, body):
    if any(isinstance(value, tuple) for value in body.values()):
        form = {
            name: SimpleUploadedFile(*value) if isinstance(value, tuple) else value
            for name, value in body.items()
        }
        return client.post(address, form)
    return client.post(address, json.dumps(body), "application/json")


def test_every_call_of_a_program_or_script_is_safe_twice_and_late(scene):
    admin, reader = client_of(scene.user), client_of(scene.world.people["reader"])
    body_of = bodies(scene)
    calls = {}
    for variant in scene.variants:
        for name, address in addresses(scene.world.values, **variant):
            view = getattr(resolve(address).func, "cls", None)
            if name in SCRIPTS or hasattr(view, "post"):
                calls[address] = name, reader if "/reading/" in address else admin
    faults, accepted = [], set()
    for address, (name, client) in calls.items():
        with rolled_back():
            first = post(client, address, body_of.get(name, {}))
            costly = costly_things()
            second = post(client, address, body_of.get(name, {}))
            if costly_things() != costly:
                faults.append(f"{address} made a second one")
        if first.status_code < 300:
            accepted.add(name)
        if max(first.status_code, second.status_code) >= 500:
            faults.append(f"{address} failed")

    move_on(scene)
    for address, (name, client) in calls.items():
        with rolled_back():
            if post(client, address, body_of.get(name, {})).status_code >= 500:
                faults.append(f"{address} failed after its object had moved on")

    assert not faults, "\n".join(faults)
    assert {name for name, _ in calls.values()} - accepted == REFUSED_BOTH_TIMES
