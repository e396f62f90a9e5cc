"""What the tests of this package share. All their sentences are model-written."""

import functools
import tomllib

from curation.language.suggester import Suggester
from curation.ontology.ontology_files import shipped_ontology


def findings_of(ontology):
    return tomllib.loads(shipped_ontology(ontology).decode())["findings"]


@functools.cache
def suggester_for(ontology):
    return Suggester({finding["name"]: finding["terms"] for finding in findings_of(ontology)})


def read(text, ontology="textray"):
    return suggester_for(ontology).read(text)


def says(text, ontology="textray"):
    return in_words(read(text, ontology).decision)


def in_words(decision):
    if decision is None:
        return "abstains"
    names = [
        f"{key}?" if certainty == "uncertain" else key
        for key, certainty in sorted(decision.findings.items())
    ]
    return ", ".join(names) or decision.kind


def lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


def misread(table, ontology="textray"):
    """The lines of "sentence | reading" that are read otherwise, with what was said."""
    pairs = [line.split(" | ") for line in lines(table)]
    return {text: says(text, ontology) for text, right in pairs if says(text, ontology) != right}
