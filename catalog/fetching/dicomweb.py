"""Searching with QIDO-RS and retrieving with WADO-RS (DICOM PS3.18, 10.4 and 10.6).

Every address is built from the site's setting and checked UIDs. A RetrieveURL is never used.
"""

import contextlib
import logging
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import pydicom
import requests
from dicomweb_client import DICOMwebClient

from catalog.fetching.configuration import Archive
from catalog.fetching.pacing import Pace, Stopped
from catalog.fetching.transport import CHUNK_BYTES, Fault, Incomplete, Transport
from common.refusal import Refusal
from corpus.formats.cells import read_uid

PAGE_SIZE = 100
MAX_MATCHES = 10_000
MORE_MATCHES = re.compile(r"299\b.*(?:additional|exceed|more )", re.IGNORECASE)
# `*` and `?` match anything, a backslash or comma separates values, and `""` matches no value.
NOT_LITERAL = re.compile(r'[*?\\,"]')
AS_STORED = (("application/dicom", "*"),)
UNCOMPRESSED = (("application/dicom", pydicom.uid.ExplicitVRLittleEndian),)
NOT_THERE = (204, 404, 410)
NOT_IN_THAT_FORM = (400, 406, 415)
NOT_DICOMWEB = "the archive's answer is not DICOMweb"

# These quote addresses and headers, which name exams.
logging.getLogger("dicomweb_client").setLevel(logging.CRITICAL)
logging.getLogger("urllib3").setLevel(logging.ERROR)
warnings.filterwarnings("ignore", module="dicomweb_client")

Match = dict[str, Any]  # in DICOM's JSON


@dataclass(frozen=True)
class FoundStudy:
    """What a search says of a study. An archive may leave out all but the UID."""

    uid: str
    accession: str
    patient_id: str
    modalities: frozenset[str]
    instances: int | None


@dataclass(frozen=True)
class FoundInstance:
    uid: str
    series_uid: str
    modality: str
    sop_class: str


class DicomWeb:
    """For one thread. It raises a Fault, or a Refusal if no other exam would fare better."""

    def __init__(self, archive: Archive, pace: Pace, retries: bool = True) -> None:
        self._transport = Transport(archive, pace, retries)
        self._client = DICOMwebClient(
            archive.url, self._transport.session(), chunk_size=CHUNK_BYTES, permissive_uid=True
        )
        self._client.set_http_retry_params(retry=False)  # Its own ignore Retry-After.
        self.raise_if_stopped = pace.raise_if_stopped
        self.has_answered = False

    def close(self) -> None:
        self._transport.close()

    def studies_with_uid(self, uid: str) -> list[FoundStudy]:
        return [study for study in self._studies("StudyInstanceUID", uid) if study.uid == uid]

    def studies_with_accession(self, accession: str) -> list[FoundStudy]:
        # Some archives match more loosely than they are asked to.
        found = self._studies("AccessionNumber", accession)
        return [study for study in found if study.accession == accession]

    def _studies(self, keyword: str, value: str) -> list[FoundStudy]:
        if not is_literal(value):
            raise ValueError("only a literal id may be searched for")
        search = partial(self._client.search_for_studies, search_filters={keyword: value})
        with self._faults():
            return [
                FoundStudy(
                    _uid(match, "StudyInstanceUID"),
                    _text(match, "AccessionNumber"),
                    _text(match, "PatientID"),
                    frozenset(re.findall(r"\w+", _text(match, "ModalitiesInStudy").upper())),
                    _count(match, "NumberOfStudyRelatedInstances"),
                )
                for match in self._every_page(search, "StudyInstanceUID")
            ]

    def instances_of(self, study: FoundStudy) -> list[FoundInstance]:
        fields = ["Modality", "SeriesInstanceUID"]
        search = partial(self._client.search_for_instances, study.uid, fields=fields)
        with self._faults():
            return [
                FoundInstance(
                    _uid(match, "SOPInstanceUID"),
                    _uid(match, "SeriesInstanceUID"),
                    _text(match, "Modality").upper(),
                    _text(match, "SOPClassUID"),
                )
                for match in self._every_page(search, "SOPInstanceUID", study.instances or 0)
            ]

    def _every_page(
        self, search: Callable[..., list[Match]], key: str, expected: int = 0
    ) -> list[Match]:
        """An archive may send fewer matches than were asked for, and warn that it has more."""
        matches: dict[str, Match] = {}
        offset = 0
        while True:
            page = search(limit=PAGE_SIZE, offset=offset or None)
            known = len(matches)
            matches.update((_uid(match, key), match) for match in page)
            self.has_answered = True
            offset += len(page)
            says_more = bool(MORE_MATCHES.search(self._transport.warning))
            if len(matches) == known:
                if page and says_more:
                    raise Fault("the archive has more matches, and does not send their next page")
                break
            if not (says_more or len(page) == PAGE_SIZE or len(matches) < expected):
                break
            if offset >= MAX_MATCHES:
                raise Fault(f"the archive has over {MAX_MATCHES:,} matches, the limit")
        return list(matches.values())

    def whole_study(self, study: FoundStudy) -> tuple[list[pydicom.Dataset], bool]:
        """The files that came, and whether they are all that the study has."""
        try:
            files = self._retrieve(partial(self._client.retrieve_study, study.uid))
        except Incomplete:
            return [], False
        return files, self._transport.status == 200 and len(files) >= (study.instances or 1)

    def instance(self, study: FoundStudy, instance: FoundInstance) -> pydicom.Dataset | None:
        retrieve = partial(
            self._client.retrieve_instance, study.uid, instance.series_uid, instance.uid
        )
        return next(iter(self._retrieve(lambda **form: [retrieve(**form)])), None)

    def _retrieve(self, retrieve: Callable[..., list[pydicom.Dataset]]) -> list[pydicom.Dataset]:
        """As stored, which spares the archive work, or else in the form that all must offer."""
        for form in (AS_STORED, UNCOMPRESSED):
            try:
                with self._faults():
                    return retrieve(media_types=form)
            except Fault:
                if self._transport.status in NOT_THERE:
                    break
                if self._transport.status not in NOT_IN_THAT_FORM:
                    raise
        return []

    @contextlib.contextmanager
    def _faults(self) -> Iterator[None]:
        self._transport.status = 0
        try:
            yield
        except (Fault, Refusal, Stopped):
            raise
        except requests.HTTPError:
            status = self._transport.status
            cause = {403: "denied access", 404: "has no such address"}.get(status, "refused")
            raise Fault(f"the archive {cause} ({status})") from None
        except Exception:  # The client and pydicom raise anything at all on a malformed answer.
            raise Fault(NOT_DICOMWEB) from None


def is_literal(value: str) -> bool:
    """Whether a search for it can match nothing else."""
    return bool(value.strip()) and not NOT_LITERAL.search(value)


def _text(match: Match, keyword: str) -> str:
    element = match.get(f"{pydicom.tag.Tag(keyword):08X}") or {}
    values = [str(value) for value in element.get("Value") or () if value is not None]
    return "\\".join(values).replace("\0", "").strip()


def _uid(match: Match, keyword: str) -> str:
    """It becomes part of an address, so it must be nothing but a UID."""
    if uid := read_uid(_text(match, keyword)):
        return uid
    raise Fault(NOT_DICOMWEB)


def _count(match: Match, keyword: str) -> int | None:
    text = _text(match, keyword)
    return int(text) if text.isdecimal() else None
