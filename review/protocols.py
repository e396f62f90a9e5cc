"""A study's protocol: all that was decided before anyone read, frozen under a fingerprint."""

import datetime
import hashlib
import json
from collections import Counter
from collections.abc import Iterable

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from pydantic import BaseModel

from accounts.models import User
from common.refusal import Refusal
from review.blinding import disclose
from review.cautions import cautions_about
from review.models import Opinion, Study


class PlannedQuestion(BaseModel):
    finding: str
    name: str
    definition: str
    search: str
    threshold: float | None
    threshold_basis: str


class PlannedPerson(BaseModel):
    name: str
    role: str
    specialty: str
    years_of_experience: int | None
    is_blind: bool
    group: int
    aided_first: bool | None


class PlannedCases(BaseModel):
    """Digests stand for the cases, so that the protocol names no exam and can be published."""

    cohort: str | None
    splits: list[str]
    stratify_by: str
    allocation: str
    one_per_patient: bool
    pools: dict[str, int]
    counted: int
    practice: int
    repeats: int
    images_digest: str  # of each case's images, pool, stratum and group
    opinions_digest: str  # of what the report and the model say of each


class Protocol(BaseModel):
    format: int = 1
    title: str
    instructions: str
    opened_at: datetime.datetime
    design: str
    washout_days: int | None
    groups: int
    scale: str
    marks: str
    model: str | None
    panel_rule: str
    panel_sees_report: bool
    primary_endpoint: str
    primary_finding: str | None
    primary_comparison: str
    primary_margin: float | None
    agreement_margin: float | None
    sizing: str
    seed: int
    questions: list[PlannedQuestion]
    cases: PlannedCases
    people: list[PlannedPerson]
    cautions: list[str]


def freeze_protocol(study: Study) -> None:
    """The caller saves the study."""
    study.protocol = _protocol_now(study).model_dump(mode="json")
    study.fingerprint = hashlib.sha256(protocol_file(study)).hexdigest()


def protocol_of(study: Study) -> Protocol | None:
    """None for a draft, and for a study that was opened before protocols were frozen."""
    return Protocol.model_validate(study.protocol) if study.protocol else None


def cautions_of(study: Study) -> list[str]:
    """A draft's as they are now, and an opened study's as they stood then."""
    if study.state == Study.State.DRAFT:
        return cautions_about(study) if study.is_up_to_date else []
    protocol = protocol_of(study)
    return protocol.cautions if protocol else []


def protocol_file(study: Study) -> bytes:
    """The very bytes whose SHA-256 is the fingerprint, so that anyone can check it."""
    return (
        json.dumps(study.protocol, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
    ).encode()


def protocol_download(study: Study, by: User) -> HttpResponse:
    if not disclose(by, study).protocol:
        raise Refusal("This study has no frozen protocol. A draft gets one when it is opened.")
    disposition = content_disposition_header(True, f"study-{study.pk}-protocol.json")
    headers = {"Content-Disposition": disposition}
    return HttpResponse(protocol_file(study), content_type="application/json", headers=headers)


def _protocol_now(study: Study) -> Protocol:
    assert study.opened_at
    return Protocol(
        title=study.title,
        instructions=study.instructions,
        opened_at=study.opened_at,
        design=study.design,
        washout_days=study.washout_days if study.is_crossover else None,
        groups=study.groups,
        scale=study.scale,
        marks=study.marks,
        model=str(study.model) if study.model else None,
        panel_rule=study.panel_rule,
        panel_sees_report=study.panel_sees_report,
        primary_endpoint=study.primary_endpoint,
        primary_finding=study.primary_finding.key if study.primary_finding else None,
        primary_comparison=study.primary_comparison,
        primary_margin=study.primary_margin,
        agreement_margin=study.margin,
        sizing=study.sizing,
        seed=study.seed,
        questions=[
            PlannedQuestion(
                finding=question.finding.key,
                name=question.name,
                definition=question.definition,
                search=question.search.pattern,
                threshold=question.threshold,
                threshold_basis=question.threshold_basis,
            )
            for question in study.questions.select_related("finding", "search")
        ],
        cases=_planned_cases(study),
        people=[
            PlannedPerson(
                name=str(each.user),
                role=each.role,
                specialty=each.specialty,
                years_of_experience=each.years_of_experience,
                is_blind=not each.knew_pools,
                group=each.group,
                aided_first=each.aided_first,
            )
            for each in study.assignments.select_related("user")
        ],
        cautions=cautions_about(study),
    )


def _planned_cases(study: Study) -> PlannedCases:
    counted = study.counted_cases.count()
    opinions = Opinion.objects.filter(case__study=study)
    return PlannedCases(
        cohort=study.cohort.name if study.cohort else None,
        splits=study.splits,
        stratify_by=study.stratify_by,
        allocation=study.allocation,
        one_per_patient=study.one_per_patient,
        pools=Counter(study.counted_cases.values_list("pool", flat=True)),
        counted=counted,
        practice=study.cases.count() - counted,
        repeats=study.repeats,
        images_digest=_digest(
            study.cases.values_list(
                "frontal__sha256", "lateral__sha256", "pool", "stratum", "group"
            )
        ),
        opinions_digest=_digest(opinions.values_list("report", "score")),
    )


def _digest(rows: Iterable[tuple[object, ...]]) -> str:
    return hashlib.sha256(json.dumps(list(rows)).encode()).hexdigest()
