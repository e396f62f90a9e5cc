"""Labels from suggestions alone, against Open-i's MeSH codes and PARROT's model-made labels."""

import csv
import sys
from collections import Counter

from benchmarks.scratch import HOME, f1_scores, open_i_reports, real_data  # isort: skip
from django.core.management import call_command


def rows_of(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def measure_open_i():
    from tests.database.building import build_labels

    dataset = open_i_reports("open-i")
    for uncertain in ("present", "absent"):
        label_set = build_labels(dataset, trust="suggestions", uncertain=uncertain)
        print(f"Open-i, uncertain as {uncertain}")
        print("  all exams:           ", f1_scores(label_set))
        print("  train and validation:", f1_scores(label_set, ["train", "validation"]))
        print("  test:                ", f1_scores(label_set, ["test"]))


def micro_f1(reference, labels):
    """Hedged and empty cells are not scored, and an excluded exam counts as absent."""
    cells = Counter(
        (truth, labels.get(row["exam_id"], {}).get(finding) == "1")
        for row in reference
        for finding, truth in row.items()
        if finding not in ("exam_id", "lung opacity")
    )
    hits = cells["1", True]
    return 2 * hits / (2 * hits + cells["1", False] + cells["0", True])


def measure_parrot():
    folder = real_data() / "parrot"
    labels_file = HOME / "labels.csv"
    attributes_file = HOME / "attributes.csv"
    call_command("ingest", folder / "reports.csv", dataset="parrot", stdout=sys.stderr)
    call_command(
        "labels",
        dataset="parrot",
        trust="suggestions",
        csv=labels_file,
        attributes=attributes_file,
        stdout=sys.stderr,
    )

    labels = {row["exam_id"]: row for row in rows_of(labels_file)}
    reference = rows_of(folder / "findings.csv")
    print(f"PARROT: micro F1 {micro_f1(reference, labels):.3f}")
    print(f"  odd rows, whose errors shaped the terms: {micro_f1(reference[0::2], labels):.3f}")
    print(f"  even rows:                               {micro_f1(reference[1::2], labels):.3f}")

    said = {(row["exam_id"], row["finding"]): row["side"] for row in rows_of(attributes_file)}
    sides = [
        (row["side"], said.get((row["exam_id"], row["finding"])))
        for row in rows_of(folder / "sides.csv")
        if row["finding"] != "lung opacity"
    ]
    right = sum(truth == ours for truth, ours in sides)
    flipped = sum({truth, ours} == {"left", "right"} for truth, ours in sides)
    print(f"  sides: {right} of {len(sides)} right, {flipped} flipped")


measure_parrot()
measure_open_i()
