"""From a source's patient id to a pseudonym and a split."""

import hashlib
import hmac
import re

from django.conf import settings

from corpus.formats.records import NOT_TEST
from corpus.models import Split

# Changing it would put patients in other splits than on every other installation.
SPLIT_SEED = "readroom-split-1"
TRAIN, VALIDATION, TEST = Split.values
SHARES = {
    "80-10-10": [TRAIN] * 8 + [VALIDATION, TEST],
    "70-10-20": [TRAIN] * 7 + [VALIDATION, TEST, TEST],
    NOT_TEST: [TRAIN] * 7 + [VALIDATION],
}
LEADING_ZEROS = re.compile(r"(\D*)0+(\d.*)")


def patient_key(patient_id: str, exam_id: str) -> str:
    """An exam without a patient id is its own patient, apart from any real id that it equals."""
    return f"patient:{patient_id}" if patient_id else f"exam:{exam_id}"


def pseudonym_of(key: str) -> str:
    secret = settings.READROOM_PSEUDONYM_KEY.encode()
    return "P" + hmac.digest(secret, key.encode(), "sha256").hex()[:20]


def unpadded_pseudonym(patient_id: str) -> str:
    """The pseudonym of "007" or "MR007" as "7" or "MR7". Empty for an id without such zeros."""
    if match := LEADING_ZEROS.fullmatch(patient_id):
        return pseudonym_of(patient_key(match[1] + match[2], ""))
    return ""


def split_of(key: str, given: str = "") -> str:
    """`given` is a split that the source states, or one of `SHARES`."""
    if given in (Split.TRAIN, Split.VALIDATION, Split.TEST):
        return given
    number = int.from_bytes(hashlib.sha256(f"{SPLIT_SEED}:{key}".encode()).digest()[:8])
    shares = SHARES[given or "80-10-10"]
    return shares[number % len(shares)]
