"""Ten years of synthetic exams at 4 sites on 12 scanners, with labels and a model's scores."""

import uuid
from dataclasses import dataclass

import numpy as np
import pyarrow
import pyarrow.csv
from scipy import sparse, special

FINDINGS = [
    *("atelectasis", "cardiomegaly", "pleural effusion", "consolidation", "pulmonary edema"),
    *("nodule", "mass", "pneumothorax", "granuloma", "scoliosis", "kyphosis", "fracture"),
    *("pleural thickening", "hernia diaphragm"),
]
PREVALENCES = np.geomspace(0.15, 0.002, len(FINDINGS))
EXAMS_EACH, DAYS, SCANNERS, SITES = 3, 3650, 12, 4


@dataclass
class Exams:
    patients: np.ndarray
    dates: np.ndarray
    scanners: np.ndarray
    labels: np.ndarray  # exams x findings

    @classmethod
    def draw(cls, count):
        random = np.random.default_rng(0)
        return cls(
            np.unique(random.integers(count // EXAMS_EACH, size=count), return_inverse=True)[1],
            np.datetime64("2015-01-01") + random.integers(DAYS, size=count),
            random.integers(SCANNERS, size=count),
            (random.random((count, len(FINDINGS))) < PREVALENCES).astype(np.int8),
        )

    def facts(self):
        return {
            "exam_id": [f"e{n}" for n in range(len(self.dates))],
            "patient_id": self.patients + 1,
            "age": 18 + self.patients % 75,
            "sex": np.array(["F", "M"])[self.patients % 2],
            "date": self.dates.astype(str),
        }

    def write_table(self, path):
        places = [_place(scanner) for scanner in range(SCANNERS)]
        attributes = {n: np.array([each[n] for each in places])[self.scanners] for n in places[0]}
        _write(path, self.facts() | attributes | dict(zip(FINDINGS, self.labels.T, strict=True)))

    def write_scores(self, path):
        """In another order than the exams came in."""
        random = np.random.default_rng(1)
        order = random.permutation(len(self.labels))
        columns = {"exam_id": [f"e{n}" for n in order.tolist()]}
        for name, labels, prevalence in zip(FINDINGS, self.labels.T, PREVALENCES, strict=True):
            evidence = 1.5 * (random.normal(size=len(order)) + 1.5 * labels[order] - 0.75)
            columns[name] = special.expit(evidence + special.logit(prevalence)).round(7)
        _write(path, columns)

    def insert(self, name):
        """Straight into a new site's database, as `ingest` would leave them, but far sooner."""
        from django.db import transaction

        from catalog.datasets import create_dataset
        from common.bulk import insert_rows, update_planner_statistics
        from corpus.attribute_text import encode_attributes
        from corpus.inventory import recount
        from corpus.models import Exam, Patient

        dataset = create_dataset(name, None)
        source = dataset.imports.create(name="synthetic", paths=[])
        patients = (
            (n, dataset.pk, f"{n:024}", "test", "") for n in range(1, self.patients.max() + 2)
        )
        places = [encode_attributes(_place(scanner)) for scanner in range(SCANNERS)]
        facts = [own if isinstance(own, list) else own.tolist() for own in self.facts().values()]
        exams = (
            (*own, places[scanner], dataset.pk, source.pk, "", "")
            for *own, scanner in zip(*facts, self.scanners.tolist(), strict=True)
        )
        columns = ["source_id", "patient_id", "age", "sex", "date", "attributes", "dataset_id"]
        with transaction.atomic():
            insert_rows(Patient, ["id", "dataset_id", "pseudonym", "split", "unpadded"], patients)
            insert_rows(Exam, [*columns, "added_by_id", "study_uid", "asked_split"], exams)
        update_planner_statistics()
        recount(dataset)
        self._save_label_set(dataset)

    def _save_label_set(self, dataset):
        from corpus.links import SPLITS, Links
        from curation.labels.label_policy import Labels, Outcome
        from curation.labels.label_sets import write_label_set
        from curation.models import LabelSet
        from curation.tagging.verdict_arrays import verdict_arrays
        from jobs.models import Job

        keys = [dataset.findings.get(name=name).key for name in FINDINGS]
        label_set = LabelSet(
            dataset=dataset,
            job=dataset.jobs.create(kind="import", state=Job.State.DONE),
            trust=LabelSet.READY,
            folder_name=uuid.uuid4().hex,
            findings=[{"key": k, "name": n} for k, n in zip(keys, FINDINGS, strict=True)],
            inputs={"source": "synthetic"},
        )
        count, none = len(self.labels), np.empty(0, np.int64)
        splits = np.full(count, SPLITS.index("test"), np.int8)
        matrix = sparse.csr_array((count, 0), dtype=np.int32)
        links = Links(np.arange(count) + 1, np.zeros(count, np.int64), splits, none, matrix)
        outcomes = np.where(self.labels.any(axis=1), Outcome.ABNORMAL, Outcome.NORMAL)
        labels = Labels(outcomes.astype(np.int8), self.labels)
        write_label_set(label_set, links, verdict_arrays({}, none, keys), labels)
        label_set.save()


def _place(scanner):
    return {"site": f"site {scanner % SITES}", "scanner": f"scanner {scanner}"}


def _write(path, columns):
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pyarrow.table(columns), path, options)
