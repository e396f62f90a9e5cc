"""Labels from suggestions alone, against Open-i's MeSH codes."""

from benchmarks.scratch import f1_scores, open_i_reports  # isort: skip
from tests.database.building import build_labels

dataset = open_i_reports("open-i")
for uncertain in ("present", "absent"):
    label_set = build_labels(dataset, trust="suggestions", uncertain=uncertain)
    print(f"uncertain as {uncertain}")
    print("  all exams:           ", f1_scores(label_set))
    print("  train and validation:", f1_scores(label_set, ["train", "validation"]))
    print("  test:                ", f1_scores(label_set, ["test"]))
