"""A small synthetic corpus, written as the plain table that `ingest` reads."""

import csv
import datetime
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from catalog.demo.phantoms import draw_frontal, draw_lateral
from catalog.demo.reports import draw_findings, write_report

SYNTHETIC_EXAMS = 700
PORTABLE = "Portable"
SCANNERS = ("Room 1", "Room 2", PORTABLE)
FIRST_DAY, DAYS = datetime.date(2024, 1, 1), 182


def exam_ids(exams: int) -> list[str]:
    return [f"SYN-{number:05}" for number in range(exams)]


def true_findings(exam_id: str) -> list[str]:
    """What is drawn in an exam's images."""
    return draw_findings(random.Random(exam_id))


def scanner_of(exam_id: str) -> str:
    return random.Random(f"scanner {exam_id}").choice(SCANNERS)


def write_corpus(folder: Path, exams: int, side: int = 256) -> Path:
    (folder / "images").mkdir(parents=True, exist_ok=True)

    def write_exam(number: int, exam_id: str) -> dict[str, object]:
        findings, words = true_findings(exam_id), random.Random(number)
        patient = random.Random(f"patient {number * 5 // 6}")
        row = {
            "exam_id": exam_id,
            "patient_id": f"synthetic-{number * 5 // 6}",
            "age": patient.randint(19, 90),
            "sex": patient.choice("FM"),
            "date": FIRST_DAY + datetime.timedelta(days=number * DAYS // exams),
            "scanner": scanner_of(exam_id),
            "report": write_report(findings, words),
            "frontal": "",
            "lateral": "",
        }
        views = {"frontal": draw_frontal}
        if words.random() < 0.9:
            views["lateral"] = draw_lateral
        for view, draw in views.items():
            row[view] = name = f"images/{exam_id}-{view}.jpg"
            draw(findings, side, np.random.default_rng(number)).save(folder / name, quality=90)
        return row

    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(write_exam, range(exams), exam_ids(exams)))
    table = folder / "exams.csv"
    with table.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return table
