"""From a source's patient id to a pseudonym and a split."""

import hashlib
import hmac

from django.conf import settings

from corpus.formats.records import ExamRecord
from corpus.models import Split

# Changing it would put patients in other splits than on every other installation.
SPLIT_SEED = "readroom-split-1"


def patient_key(record: ExamRecord) -> str:
    """An exam without a patient id is its own patient, apart from any real id that it equals."""
    return f"patient:{record.patient_id}" if record.patient_id else f"exam:{record.exam_id}"


def pseudonym_of(key: str) -> str:
    secret = settings.READROOM_PSEUDONYM_KEY.encode()
    return "P" + hmac.digest(secret, key.encode(), "sha256").hex()[:20]


def split_of(key: str) -> Split:
    tenth = int.from_bytes(hashlib.sha256(f"{SPLIT_SEED}:{key}".encode()).digest()[:8]) % 10
    return {8: Split.VALIDATION, 9: Split.TEST}.get(tenth, Split.TRAIN)
