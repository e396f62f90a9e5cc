"""A finding's side, size and change in a sentence: as a tagger gave them, or else as read."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Q, QuerySet

from accounts.models import Dataset
from common.bulk import Among
from common.refusal import Refusal
from curation.language.attributes import CHANGES, SIDES, SIZES, WHOLE_SENTENCE
from curation.language.decisions import Decision
from curation.models import SentenceState
from curation.ontology.findings import Ontology
from curation.tagging.verdicts import current_tags, grouped_ids
from curation.visibility import ShownSentence

Attributes = dict[str, dict[str, str]]  # by finding's key, then by the names in `CHOICES`
CHOICES: dict[str, tuple[str, ...]] = {"side": SIDES, "size": SIZES, "change": CHANGES}


def check_attributes(attributes: Attributes, decision: Decision) -> None:
    """An empty value is allowed. It says that what was read is not in the sentence."""
    for key, given in attributes.items():
        if key not in decision.findings:
            raise Refusal("Only a finding of the tag can have a side, size or change.")
        for name, value in given.items():
            if name not in CHOICES:
                raise Refusal("A finding has a side, a size and a change, and nothing else.")
            if value and value not in CHOICES[name]:
                raise Refusal(f"A {name} is one of: {', '.join(CHOICES[name])}.")


def attributes_for(
    key: str, read: Attributes, tagged: Attributes, ontology: Ontology
) -> dict[str, str]:
    """Of one finding in use. `tagged` is in today's keys, and `read` may be in merged ones."""
    own = next((read[old] for old in ontology.keys_behind(key) if _states(read.get(old))), None)
    values = dict(read.get(WHOLE_SENTENCE, {}) if own is None else own)
    values.update(tagged.get(key, {}))
    return {name: values[name] for name in CHOICES if values.get(name)}


def shown_attributes(read: Attributes, tagged: Attributes, ontology: Ontology) -> Attributes:
    """For each finding that has its own, and under `WHOLE_SENTENCE` for any other."""
    named = [old for old in (*read, *tagged) if old in ontology.successors]
    keys = [WHOLE_SENTENCE, *(ontology.successors[old] for old in named)]
    return {key: attributes_for(key, read, tagged, ontology) for key in keys}


def attributes_in(
    decision: Decision | None, read: Attributes, tagged: Attributes, ontology: Ontology
) -> Attributes:
    """For those of the decision's findings that have any."""
    findings = ontology.resolve(decision).findings if decision else {}
    found = {key: attributes_for(key, read, tagged, ontology) for key in findings}
    return {key: values for key, values in found.items() if values}


def is_negated(values: dict[str, str]) -> bool:
    return values.get("mention") == "negated"


def _states(values: dict[str, str] | None) -> bool:
    return values is not None and not is_negated(values)


def tagged_attributes(
    dataset: Dataset, ontology: Ontology, chosen: Q | None = None
) -> dict[int, Attributes]:
    """By sentence, from the tags that its verdict rests on. Of two taggers, the later counts."""
    giving = dataset.tags.filter(chosen or Q()).exclude(attributes={})
    given = dict(giving.values_list("pk", "attributes"))
    if not given:
        return {}
    found = {}
    for sentence, tags in current_tags(
        dataset, ontology, Q(sentence__in=giving.values("sentence"))
    ):
        adjudications = [tag for tag in tags if tag.is_adjudication]
        merged: Attributes = defaultdict(dict)
        for tag in adjudications[-1:] or tags:
            for key, values in given.get(tag.tag, {}).items():
                if key in ontology.successors:
                    merged[ontology.successors[key]].update(values)
        found[sentence] = dict(merged)
    return found


def attributes_by_sentence(
    dataset: Dataset, ontology: Ontology, sentences: list[ShownSentence]
) -> dict[int, Attributes]:
    """Those of each sentence's verdict, or without one of its suggestion."""
    tagged = tagged_attributes(dataset, ontology, Q(sentence__in=[each.pk for each in sentences]))
    return {
        each.pk: attributes_in(
            each.decision or each.suggestion, each.attributes, tagged.get(each.pk, {}), ontology
        )
        for each in sentences
    }


def sentences_by_attributes(
    dataset: Dataset, ontology: Ontology, states: QuerySet[SentenceState], *fields: str
) -> Iterator[tuple[Attributes, Attributes, list[Any], list[int]]]:
    """What was read, what was tagged and the values of `fields`, with the sentences that share
    them. Sentences that have no attribute are left out."""
    tagged = tagged_attributes(dataset, ontology)
    alike = grouped_ids(states.exclude(attributes={}), "attributes", *fields)
    for (read, *values), sentences in alike:
        yield read, {}, values, [pk for pk in sentences if pk not in tagged]
    edited = states.filter(Among("pk", tagged)).values_list("pk", "attributes", *fields)
    for pk, read, *values in edited:
        yield read, tagged[pk], values, [pk]
