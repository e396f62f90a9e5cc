"""Starting a label check, and the job that draws its reports."""

import numpy as np
from django.db import transaction

from accounts.audit import audit
from accounts.models import User
from common.refusal import Refusal
from corpus.links import Links, load_links
from corpus.models import Report
from curation.checks.models import LabelCheck, SampledReport
from curation.checks.sampling import Mask, draw_strata
from curation.cohorts.members import exam_ids, freeze
from curation.ontology.findings import Ontology
from curation.suggestions.suggesting import read_what_is_stale
from curation.tagging.verdict_arrays import verdict_arrays
from curation.tagging.verdicts import find_verdicts
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.registry import Publish
from jobs.results import JobResult

DRAW_SAMPLE = "draw-label-check"
MAX_REPORTS = 20_000


@transaction.atomic
def start_check(check: LabelCheck, by: User | None) -> LabelCheck:
    """Store a new check and draw its sample. The same request twice gives the same check."""
    dataset = check.dataset
    check.findings = [finding.key for finding in Ontology(dataset).live]
    check.enriched = sorted(set(check.enriched))
    if unknown := set(check.enriched) - set(check.findings):
        raise Refusal(f"No finding in use has the key {min(unknown)!r}.")
    if check.size + check.per_finding * len(check.enriched) > MAX_REPORTS:
        raise Refusal(f"A label check has at most {MAX_REPORTS:,} reports.")
    if same := named_check(check):
        design = (
            "cohort_id",
            "size",
            "enriched",
            "per_finding",
            "readers",
            "created_by_id",
            "closed_at",
        )
        check.created_by = by
        if all(getattr(same, name) == getattr(check, name) for name in design):
            return same
        raise Refusal(f"There is a label check named {check.name} already.")
    if check.cohort:
        freeze(check.cohort, by)
    check.created_by = by
    check.job = send(create_job(DRAW_SAMPLE, dataset, by))
    check.save()
    audit(by, dataset, "label check drawn", label_check=check.pk)
    return check


def named_check(check: LabelCheck) -> LabelCheck | None:
    """The stored check of the same name. Call it in a transaction: others then wait for that."""
    datasets = type(check.dataset).objects.select_for_update(no_key=True)
    return datasets.get(pk=check.dataset_id).label_checks.filter(name=check.name).first()


def draw_sample(claim: Claim) -> Publish:
    check = LabelCheck.objects.filter(job=claim.job).first()
    if check is None:
        raise Refusal("This label check has been deleted.")
    claim.progress("Listing reports")
    links = load_links(claim.dataset)
    if not links.report_ids.any():
        raise Refusal("This dataset has no reports to check labels on. Import some first.")
    eligible = links.report_ids > 0
    if check.cohort:
        eligible &= np.isin(links.exam_ids, exam_ids(check.cohort))
        if not eligible.any():
            raise Refusal(f"No exam of the cohort {check.cohort} has a report. Choose another.")
    random = np.random.default_rng(check.seed)
    suggested = _exams_suggesting(claim, links, check.enriched)
    strata = draw_strata(eligible, suggested, check.size, check.per_finding, random)
    positions = iter(random.permutation(sum(len(each.drawn) for each in strata)).tolist())

    def publish() -> JobResult:
        if not LabelCheck.objects.select_for_update(no_key=True).filter(pk=check.pk).exists():
            raise Refusal("This label check has been deleted.")
        for drawn in strata:
            stratum = check.strata.create(
                finding=drawn.finding,
                population=len(drawn.population),
                exams=links.exam_ids[drawn.population].tolist() if drawn.finding else [],
            )
            # A patient may have been removed meanwhile.
            reports = Report.objects.filter(pk__in=links.report_ids[drawn.drawn].tolist())
            SampledReport.objects.bulk_create(
                SampledReport(
                    label_check=check, stratum=stratum, report_id=pk, position=next(positions)
                )
                for pk in reports.order_by("pk").values_list("pk", flat=True)
            )
        return JobResult()

    return publish


def _exams_suggesting(claim: Claim, links: Links, keys: list[str]) -> dict[str, Mask]:
    """For each finding, the exams in which a tag, a rule or a suggestion names it."""
    if not keys:
        return {}
    ontology = Ontology(claim.dataset)
    read_what_is_stale(claim, ontology, links.sentence_ids)
    live = [finding.key for finding in ontology.live]
    verdicts = find_verdicts(claim.dataset, ontology, trust_suggestions=True)
    says = verdict_arrays(verdicts, links.sentence_ids, live).says
    return {
        key: links.matrix @ (says[:, column] > 0) > 0
        for column, key in enumerate(live)
        if key in keys
    }
