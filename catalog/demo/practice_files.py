"""The files that the manual's walk-throughs start from."""

import csv
from pathlib import Path

from catalog.demo.corpus import SYNTHETIC_EXAMS, exam_ids, true_findings, write_corpus
from catalog.demo.outside_model import scores_of, write_scores
from catalog.demo.people import READERS, rating_by
from common.refusal import Refusal

RATED_CASES, RATED_FINDING = 120, "cardiomegaly"


def write_practice_files(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise Refusal(f"{folder} exists already. Name a new or empty folder.")
    write_corpus(folder, SYNTHETIC_EXAMS)
    write_scores(exam_ids(SYNTHETIC_EXAMS), folder / "vendor-scores.csv")
    _write_ratings(folder / "ratings.csv")


def _write_ratings(path: Path) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["reader", "treatment", "case", "truth", "rating"])
        for exam_id in exam_ids(RATED_CASES):
            truth = int(RATED_FINDING in true_findings(exam_id))
            shown = {"aided": scores_of(exam_id).get(RATED_FINDING), "unaided": None}
            for reader in READERS:
                for treatment, score in shown.items():
                    rating = rating_by(reader, exam_id, RATED_FINDING, score)
                    writer.writerow([reader, treatment, exam_id, truth, rating])
