"""A label check's life: reports are read, disagreements settled, and the check closed."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from accounts.audit import audit
from accounts.models import User
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of
from curation.checks.models import LabelCheck, ReportReading, SampledReport
from curation.checks.references import ReadReport, read_reports
from curation.language.decisions import PRESENT, UNCERTAIN

HOLD = timedelta(minutes=10)


def locked_open(check: LabelCheck) -> LabelCheck:
    """Held until the transaction ends, so that a reading is in before it closes, or refused."""
    current = LabelCheck.objects.select_for_update(no_key=True).filter(pk=check.pk).first()
    if current is None:
        raise Refusal("This label check has been deleted.")
    if current.closed_at:
        raise Refusal("This label check is closed, so its readings cannot change.")
    if not current.is_ready:
        raise Refusal("This label check's reports have not been drawn yet.")
    return current


@transaction.atomic
def hold_next(check: LabelCheck, user: User) -> SampledReport | None:
    """The next report for this person. It is kept from the others while they read it."""
    locked_open(check)
    now = timezone.now()
    own = ReportReading.objects.filter(user=user, sampled__label_check=check).values("sampled")
    blind = Q(readings__is_adjudication=False)
    wanted = (
        check.sample.exclude(pk__in=own)
        .annotate(people=Count("readings__user", distinct=True, filter=blind))
        .filter(people__lt=check.readers)
        .order_by("position")
    )
    free = Q(held_until=None) | Q(held_until__lt=now) | Q(held_by=user)
    # Rather a report that someone has left open than none.
    sampled = wanted.filter(free).first() or wanted.first()
    if sampled:
        check.sample.filter(pk=sampled.pk).update(held_by=user, held_until=now + HOLD)
    return sampled


def own_reading(sampled: SampledReport, user: User) -> ReportReading | None:
    return sampled.readings.filter(user=user, is_adjudication=False).last()


def readings_version(sampled: SampledReport) -> str:
    return version_of(list(sampled.readings.values_list("pk", flat=True)))


@transaction.atomic
def save_reading(sampled: SampledReport, user: User, findings: dict[str, str]) -> None:
    earlier = own_reading(sampled, user)
    if earlier and earlier.findings == findings:
        return
    _check_findings(locked_open(sampled.label_check), findings)
    sampled.readings.create(user=user, findings=findings)
    SampledReport.objects.filter(pk=sampled.pk, held_by=user).update(held_by=None, held_until=None)


def disputes_for(check: LabelCheck) -> list[ReadReport]:
    return [each for each in read_reports(check) if each.is_disputed]


@transaction.atomic
def adjudicate(
    sampled: SampledReport, user: User, findings: dict[str, str], seen: str = ""
) -> None:
    """`findings` is the whole reference for the report."""
    _check_findings(locked_open(sampled.label_check), findings)
    last = sampled.readings.last()
    if last and last.is_adjudication and last.findings == findings:
        return
    require_unchanged(seen, readings_version(sampled), "What people have said of this report")
    if len(set(sampled.readings.values_list("user", flat=True))) < 2:
        raise Refusal("Fewer than two people have read this report, so there is nothing to settle.")
    sampled.readings.create(user=user, findings=findings, is_adjudication=True)


def _check_findings(check: LabelCheck, findings: dict[str, str]) -> None:
    for key, certainty in findings.items():
        if key not in check.findings or certainty not in (PRESENT, UNCERTAIN):
            raise Refusal(f"{key!r} is not a finding of this label check, present or uncertain.")


@transaction.atomic
def close_check(check: LabelCheck, by: User | None) -> None:
    """Figures show only from here on, so that they cannot sway a reader."""
    if LabelCheck.objects.filter(pk=check.pk).exclude(closed_at=None).exists():
        return
    locked_open(check)
    unread = check.strata.annotate(read=Count("sample__readings")).filter(read=0)
    if unread.exclude(sample=None).exists():
        raise Refusal("Too few reports have been read to stand for the dataset. Read some more.")
    LabelCheck.objects.filter(pk=check.pk).update(closed_at=timezone.now())
    audit(by, check.dataset, "label check closed", label_check=check.pk)


def has_been_read(check: LabelCheck) -> bool:
    """In Readroom, and not only by a table that can be uploaded again."""
    return ReportReading.objects.filter(sampled__label_check=check, is_uploaded=False).exists()


@transaction.atomic
def delete_check(check: LabelCheck, by: User) -> None:
    stored = LabelCheck.objects.select_for_update().filter(pk=check.pk)
    if not stored.exists():
        return
    if has_been_read(check):
        raise Refusal("People have read reports in this label check, so it stays.")
    audit(by, check.dataset, "label check deleted", label_check=check.pk)
    stored.delete()
