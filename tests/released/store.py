"""Stores a small synthetic site for later releases to open: see docs/compatibility.md."""

from benchmarks.scratch import HOME  # isort: skip
import json
import shutil
import uuid
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction

from accounts.tokens import hash_of
from catalog.datasets import create_dataset
from common.uploads import uploads_folder
from curation.cohorts.members import freeze
from curation.labels.label_sets import label_job
from curation.ontology.ontology_files import export_ontology
from curation.rules import approval
from curation.tagging import tags
from jobs.claims import ClaimLost, claim_job
from jobs.dispatch import cancel
from jobs.runner import run_claimed
from tests.database import building
from tests.database.review.simulating import simulated_study
from tests.database.training.on_features import finished_run
from tests.database.world import TINY, World
from tests.released.interface import public_names
from tests.released.test_releases import TOKEN, answer_of
from tests.routes import addresses
from training.runs import create_run

DATA_TYPES = ("application/json", "application/jsonl", "text/csv")
# Jobs and events move on as soon as the site runs. The others are worked out anew, not stored.
CHANGING = ("api-jobs", "api-audit", "api-run-estimate", "api-manifest-csv", "api-fetch")
CHANGING += ("api-split-again", "api-sources", "api-source-figures")
CHANGING += ("api-power-plan", "api-width-plan")


def half_trained_run(label_set, admin):
    # Epochs long enough to report their progress, which is where it is cancelled.
    longer = {"epochs": "3", "epoch_batches": "150", "one_pass_at_most": "no", "lstm_size": "4"}
    run = create_run(label_set, admin, "quick-lstm", TINY | longer)

    def cancel_once_saved(*_):
        run.refresh_from_db()
        if run.folder.checkpoint.exists():
            cancel(run.job, admin)
            raise ClaimLost

    run_claimed(claim_job(run.job_id, cancel_once_saved))
    assert 0 < len(run.history) < 3
    return run


def answers_of(client, routes):
    """What the API says, in JSON or as a table."""
    answers = {}
    for name, address in routes:
        if name.startswith("api-") and name not in CHANGING:
            response = client.get(address)
            is_data = response["Content-Type"].startswith(DATA_TYPES)
            if response.status_code == 200 and is_data:
                answers[address] = answer_of(response.getvalue().decode(), address)
    return answers


settings.ALLOWED_HOSTS.append("testserver")
folder = Path(__file__).with_name(settings.READROOM_VERSION)
folder.mkdir()  # A release's site is never stored twice.
uploads_folder().mkdir(exist_ok=True)
world = World(uploads_folder())  # So that the site holds its own images.
dataset, admin = world.dataset, world.people["admin"]
dataset.is_synthetic = True
dataset.save()
admin.tokens.create(name="tests", secret_hash=hash_of(TOKEN))
approval.approve_rule(dataset.rules.get(name="Something is normal"), admin)
building.tag(dataset, admin, "Mild cardiomegaly.", "cardiomegaly")
mistake = building.tag(dataset, admin, "Mild cardiomegaly.", "negative")
tags.undo_tags(dataset, admin, mistake, uuid.uuid4())
building.run_jobs()
for cohort in dataset.cohorts.all():
    # Downloading one would freeze it after its answer had been stored.
    with transaction.atomic():
        freeze(cohort, admin)
on_features = finished_run(world.run.label_set, admin)
trial = create_dataset("Trial", None, synthetic=True)
building.member(trial, admin.username, "admin")
crossover = simulated_study(
    trial, admin, files_under=uploads_folder(), design="crossover", panel_rule="majority"
).study
unfinished = half_trained_run(world.run.label_set, admin)
waiting = label_job(dataset, admin)

client = building.client_of(admin)
values = world.values | {
    "study_id": world.closed.pk,
    "question_id": world.closed.questions.get().pk,
}
routes = dict(addresses(values))
answers = answers_of(client, routes.items())
of_trial = addresses(values, slug=trial.slug, study_id=crossover.pk)
answers |= answers_of(client, [route for route in of_trial if "/studies/" in route[1]])
(folder / "model.zip").write_bytes(client.get(routes["api-model"]).getvalue())
image = shutil.copy(dataset.exams.first().images.first().file, folder / "frontal.png")
stored = {
    "answers": answers,
    "jobs": {"cancelled": unfinished.job_id, "waiting": waiting.pk},
    "prediction": building.command("predict", f"--run={world.run.pk}", image),
    "runs_on_features": {
        on_features.pk: building.command("predict", f"--run={on_features.pk}", image)
    },
}
(folder / "site.json").write_text(json.dumps(stored) + "\n")
(folder / "names.txt").write_text("\n".join(public_names()) + "\n")
(folder / "ontology.toml").write_text(export_ontology(dataset))
building.command("tags", "export", folder / "tags.jsonl", "--dataset=ward")
for events in HOME.glob("runs/*/tensorboard"):  # Their names hold the machine's.
    shutil.rmtree(events)
building.command("backup", folder / "backup.zip")
connection.close()
shutil.rmtree(HOME / "cache")
shutil.make_archive(folder / "home", "xztar", HOME)
