"""Synthetic reports of TextRay's shape: 2.1 million have about 830,000 distinct sentences."""

import csv
import functools
import math

import numpy as np

# fmt: off
COMMON = ["The lungs are clear", "No pleural effusion", "Heart size is normal", "No pneumothorax",
          "The mediastinum is unremarkable", "No acute cardiopulmonary abnormality",
          "No focal consolidation", "The heart is enlarged", "Degenerative changes of the spine"]
PARTS = [
    ["There is", "No", "Possible", "Again seen is", "Suspected", "No evidence of", "New", "Stable"],
    ["", "mild", "moderate", "small", "large", "subtle", "patchy", "minimal", "focal", "extensive"],
    ["pleural effusion", "consolidation", "atelectasis", "nodule", "mass", "granuloma", "scarring",
     "pneumothorax", "pleural thickening", "rib fracture", "edema", "opacity", "shadow", "density"],
    ["", "on the left", "on the right", "at the left base", "at the right base", "at both bases",
     "in the left upper lobe", "in the right upper lobe", "in the lingula", "near the hilum"],
    ["", "on the lateral view", "on this projection", "as before", "of doubtful significance",
     "behind the heart", "under the clavicle", "along the fissure", "beside the spine"],
]
# fmt: on
WORDINGS = math.prod(map(len, PARTS))
VOCABULARY, EXPONENT = 9_000_000, 1.168


@functools.lru_cache(100_000)
def sentence(rank):
    if rank < len(COMMON):
        return f"{COMMON[rank]}."
    size, wording = divmod(rank - len(COMMON), WORDINGS)
    wording, words = wording * 7919 % WORDINGS, []
    for choices in PARTS:
        wording, place = divmod(wording, len(choices))
        words.append(choices[place])
    if size:
        words.append(f"about {size} mm")
    return " ".join(filter(None, words)) + "."


def reports(count):
    random, power = np.random.default_rng(0), 1 - EXPONENT
    for _ in range(0, count, 1000):
        # Zipf's law, by inverting its continuous form.
        ranks = (1 + random.random((1000, 8)) * (VOCABULARY**power - 1)) ** (1 / power) - 1
        for own, length in zip(
            ranks.astype(int).tolist(), random.integers(3, 9, 1000), strict=True
        ):
            *findings, impression = map(sentence, own[:length])
            yield f"FINDINGS: {' '.join(findings)}\nIMPRESSION: {impression}"


def write_table(path, count):
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["accession", "mrn", "age", "sex", "date", "report"])
        for number, report in zip(range(count), reports(count), strict=False):
            patient = number * 7919 % (count * 2 // 3)
            date = f"20{10 + number % 9}-0{1 + number % 9}-1{number % 10}"
            writer.writerow(
                [f"A{number:08}", f"M{patient}", 18 + patient % 70, "FM"[patient % 2], date, report]
            )
    return path
