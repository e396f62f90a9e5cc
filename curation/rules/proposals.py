"""The rules that Readroom proposes before anyone has tagged. None acts until it is approved."""

from django.db import transaction

from accounts.models import Dataset
from curation.language.cues import CUES, Cue
from curation.language.decisions import PRESENT, Kind
from curation.language.rule_matching import HEADINGS
from curation.models import Rule
from curation.ontology.findings import Ontology

SHIPPED = (
    (
        "Something is not there",
        Kind.NEGATIVE,
        "no, not, without, negative, free of, resolved, removed, nil, nothing, neither, absent, "
        "absence|removal|resolution of, cleared",
    ),
    (
        "Something is normal",
        Kind.NEGATIVE,
        " ".join(CUES[Cue.NORMAL].split()),
    ),
    ("A structure is stable", Kind.NEUTRAL, "stable, unchanged, similar"),
    ("Technique, comparison and advice", Kind.NEUTRAL, " ".join(CUES[Cue.ASIDE].split())),
    (
        "A harmless variant, or something outside the heart and lungs",
        Kind.NEUTRAL,
        "azygos lobe|fissure, cervical|bifid rib, limbus vertebra, senescent change\n"
        "breast implant|prosthesis, cholecystectomy, retained contrast, contrast retained, stool\n"
        "stimulator, neurostimulator, mastectomy, lumpectomy, vp shunt, ivc filter\n"
        "piercing, jewelry, jewellery, necklace, clothing, hair braid",
    ),
    ("Only a heading or a removed word", Kind.NEUTRAL, HEADINGS),
    (
        "No change in the whole chest",
        Kind.AMBIGUOUS,
        r"/^(no (significant |interval )*change|stable (chest|exam))\W*$/",
    ),
)


@transaction.atomic
def propose_first_rules(dataset: Dataset, ontology: Ontology) -> None:
    """The shipped rules, and one for each finding from its terms."""
    proposals = [
        Rule(dataset=dataset, name=name, kind=kind, pattern=pattern, origin=f"shipped:{name}")
        for name, kind, pattern in SHIPPED
    ]
    proposals += [
        Rule(
            dataset=dataset,
            name=f"Phrases for {finding.name}",
            kind=Kind.POSITIVE,
            findings={finding.key: PRESENT},
            pattern=finding.terms,
            origin=f"lexicon:{finding.key}",
        )
        for finding in ontology.findings
        if finding.terms
    ]
    existing = {rule.origin: rule for rule in dataset.rules.exclude(origin="")}
    for proposal in proposals:
        earlier = existing.get(proposal.origin)
        # A rule's pattern never changes, so that no one approves other words than they saw.
        if earlier and earlier.state == Rule.State.PROPOSED and earlier.pattern != proposal.pattern:
            dataset.rules.filter(pk=earlier.pk, state=Rule.State.PROPOSED).update(
                state=Rule.State.REVOKED, origin=""
            )
            del existing[proposal.origin]
    new = [proposal for proposal in proposals if proposal.origin not in existing]
    Rule.objects.bulk_create(new, ignore_conflicts=True)
