"""Stores a small synthetic site for later releases to open: see docs/compatibility.md."""

from benchmarks.scratch import HOME  # isort: skip
import json
import shutil
import uuid
from pathlib import Path

from django.conf import settings
from django.db import connection

from accounts.tokens import hash_of
from common.uploads import uploads_folder
from curation.labels.label_sets import label_job
from curation.ontology.ontology_files import export_ontology
from curation.rules import approval
from curation.tagging import tags
from jobs.claims import ClaimLost, claim_job
from jobs.dispatch import cancel
from jobs.runner import run_claimed
from tests.database import building
from tests.database.world import TINY, World
from tests.released.interface import public_names
from tests.released.test_releases import TOKEN, answer_of
from tests.routes import addresses
from training.runs import create_run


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
unfinished = half_trained_run(world.run.label_set, admin)
waiting = label_job(dataset, admin)

client = building.client_of(admin)
values = world.values | {
    "study_id": world.closed.pk,
    "question_id": world.closed.questions.get().pk,
}
answers = {}
for name, address in addresses(values):
    # Jobs and events move on as soon as the site runs.
    if name.startswith("api-") and name not in ("api-jobs", "api-audit"):
        response = client.get(address)
        if name == "api-model":
            (folder / "model.zip").write_bytes(response.getvalue())
        elif response.status_code == 200 and name not in ("api-preview", "api-datasheet"):
            answers[address] = answer_of(response.getvalue().decode(), address)
image = shutil.copy(dataset.exams.first().images.first().file, folder / "frontal.png")
stored = {
    "answers": answers,
    "jobs": {"cancelled": unfinished.job_id, "waiting": waiting.pk},
    "prediction": building.command("predict", f"--run={world.run.pk}", image),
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
