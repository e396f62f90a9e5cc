"""Whether the archive answers, for `doctor`."""

import contextlib
import dataclasses

import urllib3

from catalog.fetching.configuration import URL, configured_archive, is_set_up
from catalog.fetching.dicomweb import DicomWeb
from catalog.fetching.pacing import Pace
from catalog.fetching.transport import Fault
from common.refusal import Refusal

NO_STUDY = "2.25.0"  # the UID of the nil UUID
SECONDS = 8
THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]")


def check_archive() -> str | None:
    """Searches once for a study that no archive has. None if no archive is set up."""
    if not is_set_up():
        return None
    archive = dataclasses.replace(configured_archive(), timeout=SECONDS)
    with contextlib.closing(DicomWeb(archive, Pace(archive.rate), retries=False)) as web:
        try:
            web.studies_with_uid(NO_STUDY)
        except Fault as fault:
            raise never_answered(str(fault)) from None
    found = f"The archive at {archive.address} answers searches."
    url = urllib3.util.parse_url(archive.url)
    if url.scheme == "http" and url.host not in THIS_MACHINE:
        found += " It is reached without encryption, which suits only a private network."
    return found


def never_answered(cause: str) -> Refusal:
    return Refusal(
        f"No search was answered: {cause}. Check that the archive is running, that this machine "
        f"may use it, and that {URL} is the address that comes before /studies."
    )
