import io
import json
from collections import namedtuple
from pathlib import Path

import pytest
import torch
from django.core.management import call_command
from django.db import OperationalError
from django.urls import reverse
from pydicom import pixels, uid

from accounts.models import User
from common.refusal import Refusal
from jobs.models import Job
from ml import tasks
from ml.run_folder import RunFolder
from readroom.doctor import devices, trial_run
from readroom.doctor.checks import SITE_CHECKS, site_checks
from readroom.doctor.outcomes import Check, run_check
from tests.database.building import client_of, command, run_jobs
from training.gpus import NO_GPU, GpuSearch, only_gpu


def states(checks):
    return {check.name: check.state for check in checks}


def test_a_new_site_without_internet_passes_with_a_real_training_run(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    result = command("doctor")
    checks = {check["name"]: check for check in result["checks"]}
    assert result["ok"] is True
    for name in ("Database", "Broker", "Disk", "Image decoders", "Training on the CPU"):
        assert checks[name]["state"] == "passed", checks[name]
    assert checks["Image archive"]["state"] == "not set up"
    assert checks["Workers"]["state"] == checks["Image encoder"]["state"] == "warning"
    assert "readroom doctor --encoder" in checks["Image encoder"]["message"]
    assert not list(tmp_path.rglob("*.safetensors"))


def test_a_broken_database_is_one_failure_among_the_other_checks(monkeypatch):
    def refuse(*arguments, **options):
        raise OperationalError("attempt to write a readonly database")

    monkeypatch.setattr("django.db.models.QuerySet.update", refuse)
    monkeypatch.setattr("readroom.management.commands.doctor.machine_checks", lambda named: [])
    out = io.StringIO()
    with pytest.raises(SystemExit, match="1"):
        call_command("doctor", "--json", stdout=out)
    result = json.loads(out.getvalue())
    [failed] = [check for check in result["checks"] if not check["ok"]]
    assert (result["ok"], failed["name"]) == (False, "Database")
    assert "readonly database" in failed["message"] and len(result["checks"]) == len(SITE_CHECKS)


@pytest.mark.parametrize(("gigabytes", "state"), [(0.5, "failed"), (5, "warning"), (50, "passed")])
def test_the_disk_is_judged_by_its_free_space(monkeypatch, gigabytes, state):
    usage = namedtuple("Usage", "free")(gigabytes * 2**30)
    monkeypatch.setattr("shutil.disk_usage", lambda path: usage)
    assert states(site_checks())["Disk"] == state


def test_a_missing_decoder_is_named(monkeypatch):
    monkeypatch.setattr(pixels.get_decoder(uid.JPEG2000Lossless), "_available", {})
    check = run_check("Image decoders", SITE_CHECKS["Image decoders"])
    assert check.message.startswith("These do not decode: JPEG 2000.")


def test_an_unforeseen_error_fails_its_check_without_being_quoted():
    check = run_check("Archive", lambda: int("a secret"))
    assert check.state == "failed" and "secret" not in check.message


def pretend(monkeypatch, search, train):
    monkeypatch.setattr(devices, "has_nvidia_driver", lambda: True)
    monkeypatch.setattr(devices, "search_for_gpus", lambda: search)
    monkeypatch.setattr(devices, "train_briefly", train)
    return {check.name: check for check in devices.device_checks()}


def test_each_visible_gpu_is_tried_alone_and_then_all_together(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3, 1")
    tried = []

    def train(environment, processes):
        tried.append((environment.get("CUDA_VISIBLE_DEVICES"), processes))
        if processes > 1:
            raise Refusal("NCCL error")
        return "CPU" if environment == NO_GPU else "T4"

    checks = pretend(monkeypatch, GpuSearch(["T4", "T4"], "13.0", ""), train)
    assert set(tried) == {("", 1), ("3", 1), ("1", 1), (None, 2)}
    [failed] = [check for check in checks.values() if not check.ok]
    assert failed.name == "Training on all GPUs together" and "shared memory" in failed.message
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    assert only_gpu(1) == {"CUDA_VISIBLE_DEVICES": "1"}


@pytest.mark.parametrize(
    ("search", "visible", "name", "state", "advice"),
    [
        (GpuSearch([], None, ""), "0", "GPUs", "failed", "built without CUDA"),
        (GpuSearch([], "13.0", "driver is too old"), "0", "GPUs", "failed", "update the driver"),
        (GpuSearch([], "13.0", ""), "7", "GPUs", "failed", "CUDA_VISIBLE_DEVICES=7"),
        (GpuSearch([], "13.0", ""), "", "GPUs", "warning", "hides every GPU"),
        (GpuSearch(["T4"], "13.0", ""), "0", "Training on GPU 0", "failed", "used the CPU"),
    ],
)
def test_a_gpu_that_would_go_unused_is_explained(monkeypatch, search, visible, name, state, advice):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    check = pretend(monkeypatch, search, lambda *_: "CPU")[name]
    assert check.state == state and advice in check.message


def test_a_device_that_learns_nothing_fails(monkeypatch):
    def train_on_noise(arguments, processes, environment):
        tasks.train(RunFolder(Path(arguments[1])), Path(arguments[3]), lambda event: None)
        yield

    monkeypatch.setattr(trial_run, "ml_events", train_on_noise)
    monkeypatch.setattr("ml.augment.standardise", lambda images: torch.randn(images.shape))
    with pytest.raises(Refusal, match="did not learn"):
        trial_run.train_briefly(NO_GPU)


def test_the_site_admin_checks_the_worker_from_a_page_and_nobody_else_does(admin, monkeypatch):
    address = reverse("doctor")
    for method in ("get", "post"):
        assert getattr(client_of(admin), method)(address).status_code == 403
    found = [Check(name="Training on GPU 0", state="failed", message="<b>no kernel image</b>")]
    monkeypatch.setattr("readroom.doctor.worker_job.machine_checks", lambda: found)
    client = client_of(User.objects.create_superuser("root"))
    for _ in range(2):
        client.post(address)
    assert Job.objects.get(kind="check-worker").queue == "gpu"
    run_jobs()
    page = client.get(address).content.decode()
    assert "Failed: Training on GPU 0." in page and "&lt;b&gt;no kernel image" in page
    assert "takes writes" in page
