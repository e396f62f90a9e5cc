"""Every check, in the order in which it is shown."""

from collections.abc import Iterator, Sequence

from accounts.single_sign_on.checking import check_provider
from catalog.fetching.connection import check_archive
from readroom.doctor import encoders, services, site
from readroom.doctor.decoders import check_decoders
from readroom.doctor.devices import device_checks
from readroom.doctor.outcomes import Check, Probe, run_check

# These are quick enough for a page, and need no torch.
SITE_CHECKS: dict[str, Probe] = {
    "Database": site.check_database,
    "Broker": site.check_broker,
    "Workers": site.check_workers,
    "Disk": site.check_disk,
    "Image decoders": check_decoders,
    "Sign-in provider": check_provider,
    "Image archive": check_archive,
    "Language model": services.check_language_model,
}


def site_checks() -> Iterator[Check]:
    for name, probe in SITE_CHECKS.items():
        yield run_check(name, probe)


def machine_checks(fetched_encoders: Sequence[str] = ()) -> Iterator[Check]:
    """Each starts a process with torch, so they belong in a job or a command."""
    yield from device_checks()
    yield from encoders.image_encoder_checks(fetched_encoders)
    yield run_check("Sentence encoder", encoders.check_sentence_encoder)
