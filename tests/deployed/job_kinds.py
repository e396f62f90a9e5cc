"""For each kind of job: what to do first, how to start one, and what it should leave."""

import hashlib
import io
import itertools
import zipfile

from tests.site.browsing import wait_for

TINY = {
    "epochs": 20,
    "epoch_batches": 4,
    "image_size": 32,
    "crop_size": 32,
    "blocks": "1,1",
    "growth": 2,
}
ARCHIVED_EXAMS = 5
_numbers = itertools.count()


def finish(api, dataset, job):
    def ended():
        now = api("GET", f"{dataset}/jobs/{job['id']}/")
        return now["state"] not in ("queued", "running") and now

    return wait_for(ended, 180)


def _new_dataset(ward):
    return ward.lead("POST", "", json={"name": f"scratch-{next(_numbers)}"})["slug"]


def _import(ward, dataset, **options):
    return ward.lead("POST", f"{dataset}/imports/", data={"entry": "exams.zip", **options})


def _filled_dataset(ward):
    dataset = _new_dataset(ward)
    source = _import(ward, dataset)
    assert finish(ward.lead, dataset, source["job"])["state"] == "done"
    finish(ward.lead, dataset, ward.lead("POST", f"{dataset}/queue/refresh/"))
    return dataset, source


def _exams_of(ward, dataset):
    exams = ward.lead("GET", f"{dataset}/exams/?limit=1000")["results"]
    return [(exam["exam_id"], exam["split"], len(exam["images"])) for exam in exams]


def _draft(ward):
    design = {
        "title": f"Again {next(_numbers)}",
        "findings": ["cardiomegaly"],
        "positives": 2,
        "randoms": 3,
        "seed": 1,
    }
    return ward.lead("POST", "ward/studies/", json=design)


# Each is a generator: it prepares, yields, starts its job and yields the dataset, then yields
# what the finished job left.
def importing(ward, deployment):
    dataset = _new_dataset(ward)
    yield
    _import(ward, dataset)
    job = yield dataset
    yield job["result"], _exams_of(ward, dataset)


def fetching(ward, deployment):
    dataset = _new_dataset(ward)
    rows = "".join(f"A{number},p{number},Clear.\n" for number in range(ARCHIVED_EXAMS + 1))
    table = {"files": ("exams.csv", f"exam_id,patient_id,report\n{rows}")}
    finish(ward.lead, dataset, ward.lead("POST", f"{dataset}/imports/", files=table)["job"])
    yield
    ward.lead("POST", f"{dataset}/fetch/", json={})
    job = yield dataset
    yield job["result"], _exams_of(ward, dataset)


def previewing(ward, deployment):
    yield
    _import(ward, "ward", preview=True)
    job = yield "ward"
    yield job["result"]


def _send_scores(ward, dataset, **options):
    rows = [f"{exam},0.{len(exam)}" for exam, *_ in _exams_of(ward, dataset)]
    table = ("scores.csv", "\n".join(["exam_id,mass", *rows[1:], "stranger,0.5"]))
    sent = {"data": {"name": "Vendor", **options}, "files": {"file": table}}
    return ward.lead("POST", f"{dataset}/score-imports/", **sent)


def previewing_scores(ward, deployment):
    yield
    _send_scores(ward, "ward", preview=True)
    job = yield "ward"
    yield job["result"]


def importing_scores(ward, deployment):
    dataset, _ = _filled_dataset(ward)
    yield
    _send_scores(ward, dataset)
    job = yield dataset
    [model] = ward.lead("GET", f"{dataset}/models/")["results"]
    yield job["result"]["tally"], ward.lead("GET", f"{dataset}/models/{model['id']}/unscored.csv")


def undoing(ward, deployment):
    dataset, source = _filled_dataset(ward)
    yield
    ward.lead("POST", f"{dataset}/imports/{source['id']}/undo/")
    yield dataset
    yield _exams_of(ward, dataset), ward.lead("GET", f"{dataset}/")["counts"]


def removing(ward, deployment):
    dataset, _ = _filled_dataset(ward)
    [exam] = ward.lead("GET", f"{dataset}/exams/?limit=1")["results"]
    yield
    ward.lead("DELETE", f"{dataset}/exams/{exam['id']}/patient/")
    job = yield dataset
    yield job["result"], _exams_of(ward, dataset)


def refreshing(ward, deployment):
    dataset, _ = _filled_dataset(ward)
    yield
    ward.lead("POST", f"{dataset}/queue/refresh/")
    job = yield dataset
    yield job["result"]


def selecting_a_cohort(ward, deployment):
    dataset, _ = _filled_dataset(ward)
    yield
    asked = {"name": "Sample", "criteria": {"sample": 5, "seed": 1}}
    cohort = ward.lead("POST", f"{dataset}/cohorts/", json=asked)
    yield dataset
    exams = ward.lead("GET", f"{dataset}/cohorts/{cohort['id']}/exams/")["results"]
    yield [exam["exam_id"] for exam in exams]


def reranking(ward, deployment):
    dataset, _ = _filled_dataset(ward)
    yield
    deployment.site.python(
        "from jobs.dispatch import send_once;"
        f"send_once('rerank-queue', Dataset.objects.get(slug={dataset!r}), None)"
    )
    job = yield dataset
    yield job["result"]


def reordering_sources(ward, deployment):
    dataset, _ = _filled_dataset(ward)
    yield
    ward.lead("PUT", f"{dataset}/sources/order/", json={"order": ["classifier"]})
    yield dataset
    yield ward.lead("GET", f"{dataset}/sources/")["sources"]


def importing_tags(ward, deployment):
    ward.tag_file = getattr(ward, "tag_file", None) or ward.lead("GET", "ward/tags/file/")
    dataset = _new_dataset(ward)
    yield
    ward.lead("POST", f"{dataset}/tags/file/", files={"file": ward.tag_file})
    job = yield dataset
    yield job["result"], len(ward.lead("GET", f"{dataset}/tags/?limit=1000")["results"])


def labelling(ward, deployment):
    before = len(ward.lead("GET", "ward/label-sets/")["results"])
    yield
    ward.lead("POST", "ward/label-sets/", json={"trust": "suggestions"})
    assert len(ward.lead("GET", "ward/label-sets/")["results"]) == before
    job = yield "ward"
    added = len(ward.lead("GET", "ward/label-sets/")["results"]) - before
    yield added, ward.lead("GET", f"ward/label-sets/{job['result']['label_set']}/labels.csv")


def training(ward, deployment):
    yield
    recipe = {
        "label_set": ward.example["labels"]["label_set"],
        "preset": "quick",
        "overrides": TINY,
    }
    run = ward.lead("POST", "ward/runs/", json=recipe)
    yield "ward"
    archive = zipfile.ZipFile(io.BytesIO(ward.lead("GET", f"ward/runs/{run['id']}/model.zip")))
    yield hashlib.sha256(archive.read("weights.safetensors")).hexdigest()


def refitting(ward, deployment):
    overrides = {"encoder": "test_vit", "weights": "scratch", "image_size": 32}
    label_set = ward.example["labels"]["label_set"]
    recipe = {"label_set": label_set, "preset": "foundation", "overrides": overrides}
    run = ward.lead("POST", "ward/runs/", json=recipe)
    finish(ward.lead, "ward", run["job"])
    yield
    ward.lead("POST", f"ward/runs/{run['id']}/refit/", json={"label_set": label_set})
    job = yield "ward"
    runs = ward.lead("GET", "ward/runs/?limit=1000")["results"]
    yield [each["id"] == job["result"]["run"] for each in runs if each["refit_of"] == run["id"]]


def checking_the_worker(ward, deployment):
    yield
    dataset = deployment.site.python(
        "from readroom.doctor.worker_job import request_check;"
        "print(request_check(None).dataset.slug)"
    )
    job = yield dataset
    yield [(check["name"], check["state"]) for check in job["result"]["checks"]]


def scoring(ward, deployment):
    yield
    ward.lead(
        "POST", f"ward/runs/{ward.example['run']['id']}/predictions/", data={"entry": "exams.zip"}
    )
    job = yield "ward"
    yield job["result"]


def explaining(ward, deployment):
    deployment.sql(
        "DELETE FROM jobs_logline USING jobs_job WHERE job_id = jobs_job.id AND kind = 'heat-maps'"
    )
    deployment.sql("DELETE FROM jobs_job WHERE kind = 'heat-maps'")
    [exam] = ward.lead("GET", "ward/exams/?limit=1")["results"]
    yield
    ward.lead("POST", f"ward/runs/{ward.example['run']['id']}/exams/{exam['id']}/heat-maps/")
    job = yield "ward"
    yield job["result"]


def searching(ward, deployment):
    yield
    study = _draft(ward)
    yield "ward"
    hits = ward.lead(
        "GET", f"ward/studies/{study['id']}/questions/{study['questions'][0]['id']}/hits/"
    )
    yield sorted(hit["text"] for hit in hits["results"])


def drawing(ward, deployment):
    yield
    study = _draft(ward)
    yield "ward"
    yield deployment.sql(
        "SELECT exam_id, pool FROM review_case WHERE study_id = %s ORDER BY 1", study["id"]
    )


def analysing(ward, deployment):
    address = f"ward/studies/{ward.example['study']['id']}"
    yield
    ward.lead("POST", f"{address}/disputes/", json={"present": [], "absent": []})
    yield "ward"
    yield ward.lead("GET", f"{address}/results/")


def analysing_a_file(ward, deployment):
    yield
    grades = "case,reader,finding,answer\n1,a,x,1\n1,b,x,0\n2,a,x,1\n2,b,x,1\n"
    ward.lead("POST", "ward/grade-files/", files={"file": ("grades.csv", grades)})
    job = yield "ward"
    yield job["result"]


def splitting_again(ward, deployment):
    dataset, _ = _filled_dataset(ward)
    yield
    ward.lead("POST", f"{dataset}/reports/split-again/")
    job = yield dataset
    yield job["result"]


def drawing_a_label_check(ward, deployment):
    dataset, _ = _filled_dataset(ward)
    yield
    design = {"name": "Check", "size": 5, "seed": 1}
    check = ward.lead("POST", f"{dataset}/label-checks/", json=design)
    yield dataset
    sample = ward.lead("GET", f"{dataset}/label-checks/{check['id']}/sample.csv")
    yield sample


def validating(ward, deployment):
    models = ward.lead("GET", "ward/models/")["results"]
    [model] = [each["id"] for each in models if each["run"] == ward.example["run"]["id"]]
    design = {"model": model, "reference_id": ward.example["labels"]["label_set"]}
    yield
    validation = ward.lead("POST", "ward/validations/", json=design)
    yield "ward"
    yield ward.lead("GET", f"ward/validations/{validation['id']}/figures.csv")


SCENARIOS = {
    "evaluate": validating,
    "reorder-sources": reordering_sources,
    "import": importing,
    "fetch-images": fetching,
    "preview-import": previewing,
    "undo-import": undoing,
    "remove-patient": removing,
    "split-reports-again": splitting_again,
    "draw-label-check": drawing_a_label_check,
    "select-cohort": selecting_a_cohort,
    "refresh-queue": refreshing,
    "rerank-queue": reranking,
    "import-tags": importing_tags,
    "build-labels": labelling,
    "train": training,
    "refit": refitting,
    "check-worker": checking_the_worker,
    "predict": scoring,
    "heat-maps": explaining,
    "search-reports": searching,
    "draw-cases": drawing,
    "analyse-study": analysing,
    "analyse-file": analysing_a_file,
    "preview-scores": previewing_scores,
    "import-scores": importing_scores,
}
