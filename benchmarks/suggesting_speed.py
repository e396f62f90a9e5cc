"""Open-i reports per second, from text to findings, beside medspaCy with ConText.

medspaCy is no dependency of Readroom: `pip install medspacy` first, in an environment that you can
throw away, since it brings an older spaCy and NumPy. Both sides get the findings and impression of
each report. Readroom reads each distinct sentence once, as it does in a site.
"""

import time
import tomllib

import medspacy
from loguru import logger
from medspacy.ner import TargetRule

from benchmarks.scratch import real_data  # isort: skip
from corpus.formats.open_i import read_open_i
from corpus.report_text.sentences import split_report
from curation.language.suggester import Suggester
from curation.language.terms import parse_terms
from curation.ontology.ontology_files import shipped_ontology

logger.remove()
lexicon = {
    f["name"]: f["terms"] for f in tomllib.loads(shipped_ontology("textray").decode())["findings"]
}
reports = [record.report for record in read_open_i(real_data() / "open-i").records if record.report]
reports = [
    text[text.find("FINDINGS:" if "FINDINGS:" in text else "IMPRESSION:") :] for text in reports
]

suggester = Suggester(lexicon)
pipeline = medspacy.load()
pipeline.get_pipe("medspacy_target_matcher").add(
    [
        TargetRule(" ".join(phrase), name)
        for name, terms in lexicon.items()
        for term in parse_terms(terms)
        if not term.places and not term.excludes
        for phrase in term.phrases
    ]
)


def with_readroom():
    sentences = {normalised for text in reports for *_, normalised in split_report(text)}
    return [suggester.read(sentence).decision for sentence in sentences]


def with_medspacy():
    return [[e.label_ for e in doc.ents if not e._.is_negated] for doc in pipeline.pipe(reports)]


suggester.read("Warm up.")
pipeline("Warm up.")
speeds = []
for work in (with_readroom, with_medspacy):
    started = time.perf_counter()
    work()
    speeds.append(len(reports) / (time.perf_counter() - started))
print(f"Readroom {speeds[0]:.0f}/s, medspaCy {speeds[1]:.0f}/s: {speeds[0] / speeds[1]:.1f} times")
