"""Simulated people: their accounts, and how they rate a phantom."""

import math
import random

from accounts.members import add_member
from accounts.models import Dataset, Role, User
from catalog.demo.corpus import true_findings
from common.refusal import Refusal

# How far apart a person's impressions lie with and without the finding, in standard deviations.
READERS = {
    "simulated-a": 2.1,
    "simulated-b": 1.9,
    "simulated-c": 1.7,
    "simulated-d": 1.5,
    "simulated-e": 1.3,
}
PANEL = {"simulated-panel-1": 5.0, "simulated-panel-2": 5.0, "simulated-panel-3": 5.0}
CASE_SD, READER_SD = 0.6, 0.8  # Some cases are hard for everyone.
TRUST_IN_MODEL = 0.16  # per unit of its log odds
RATING_CUTS = (-1.2, -0.5, 0.2, 0.8, 1.4)


def simulated_member(dataset: Dataset, name: str, role: Role) -> User:
    if not dataset.is_synthetic:
        raise Refusal("People are simulated only on synthetic data.")
    User.objects.get_or_create(username=name, is_simulated=True, password="!")
    return add_member(dataset, name, [role], None)


def rating_by(name: str, exam_id: str, finding: str, score: float | None = None) -> int:
    """From 1 to 6, by what was drawn, with errors. A model's probability sways it."""
    impression = (READERS | PANEL)[name] * (0.5 if finding in true_findings(exam_id) else -0.5)
    impression += random.Random(f"{exam_id} {finding}").gauss(0, CASE_SD)
    impression += random.Random(f"{exam_id} {finding} {name}").gauss(0, READER_SD)
    if score is not None:
        bounded = min(max(score, 0.001), 0.999)
        impression += TRUST_IN_MODEL * math.log(bounded / (1 - bounded))
    return 1 + sum(impression > cut for cut in RATING_CUTS)
