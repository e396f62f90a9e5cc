"""The job that embeds new sentences, trains the classifier on the tags, and stores its guesses."""

import contextlib
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone
from more_itertools import chunked

from accounts.models import Dataset, User
from common.refusal import Refusal
from common.stale_forms import version_of
from corpus.inventory import inventory_of
from curation.ontology.findings import Ontology
from curation.refresh_requests import request_refresh
from curation.sentence_states import lock_tagging, tagging_of
from curation.suggestions.embeddings import Embeddings, encoder_digest
from curation.suggestions.giving_way import Turn
from curation.suggestions.sources.configuration import ENCODER, sentence_encoder
from curation.suggestions.sources.encoder_classifier import (
    EncoderClassifier,
    descriptions,
    has_enough,
)
from curation.suggestions.sources.interface import CLASSIFIER, Tagged
from curation.suggestions.stored import store_suggestions
from curation.suggestions.teaching import findings_in_words, tagged_sentences
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish
from jobs.results import JobResult

CLASSIFY = "train-classifier"
EMBEDDED_AT_ONCE = 256
GUESSED_AT_ONCE = 1000
# Embedding stops after this long, so that the most frequent sentences get their suggestions.
LONGEST_EMBEDDING_SECONDS = 600
REST_AFTER_FAILURE = timedelta(hours=1)
NO_ENCODER = f"No sentence encoder is set. Whoever runs the site names one in {ENCODER}."


class Classified(JobResult):
    encoder: str  # a digest of its name
    inputs: str  # a digest of all that it worked from
    tags: int  # that it learned from; 0 if there were too few
    embedded: int
    to_embed: int


def last_classified(dataset: Dataset) -> Classified | None:
    """With the encoder that is set now."""
    job = dataset.jobs.filter(kind=CLASSIFY, state=Job.State.DONE).first()
    result = job.result_as(Classified) if job else None
    if result and result.encoder == encoder_digest(sentence_encoder()):
        return result
    return None


def encoder_serves(dataset: Dataset) -> bool:
    """Unless it does, or may be about to, the classifier that reads words alone suggests."""
    if dataset.jobs.filter(kind=CLASSIFY, state=Job.State.RUNNING).exists():
        return True
    return _has_learned(dataset)


def _has_learned(dataset: Dataset) -> bool:
    last = last_classified(dataset)
    return last is not None and last.tags > 0


def classify_if_due(dataset: Dataset, after: Job) -> None:
    if not sentence_encoder() or CLASSIFIER not in tagging_of(dataset).source_order:
        return
    job = dataset.jobs.filter(kind=CLASSIFY).first()
    failed_at = job.finished_at if job and job.state == Job.State.FAILED else None
    if failed_at and timezone.now() - failed_at < REST_AFTER_FAILURE:
        return
    ontology = Ontology(dataset)
    inputs = _inputs(dataset, ontology, tagged_sentences(dataset, ontology))
    last = last_classified(dataset)
    if last is None or last.to_embed or last.inputs != inputs:
        request_classifying(dataset, None, after)


@transaction.atomic
def request_classifying(dataset: Dataset, by: User | None, after: Job | None = None) -> Job:
    """One that is under way will do, since it ends by looking whether another is due."""
    if not sentence_encoder():
        raise Refusal(NO_ENCODER)
    lock_tagging(dataset)
    active = dataset.jobs.filter(kind=CLASSIFY, state__in=Job.ACTIVE).first()
    return active or send(create_job(CLASSIFY, dataset, by, after=after))


def classify(claim: Claim) -> Publish:
    dataset = claim.dataset
    name = sentence_encoder()
    if not name:
        raise Refusal(f"{NO_ENCODER} Every worker needs that setting too.")
    ontology = Ontology(dataset)
    tagged = tagged_sentences(dataset, ontology)
    inputs = _inputs(dataset, ontology, tagged)
    described = descriptions(findings_in_words(ontology))
    with contextlib.closing(Embeddings(claim, name)) as embeddings:
        embedded, to_embed = _embed(claim, embeddings, tagged)
        described_vectors = embeddings.of_findings([each.text for each in described])

    ids, _, vectors = embeddings.load(tagged)
    examples = [tagged[pk] for pk in ids]
    is_enough = has_enough(examples)
    changed = 0
    if is_enough:
        claim.progress("Learning from tags")
        classifier = EncoderClassifier(examples, described, np.vstack([vectors, described_vectors]))
        changed = _guess(claim, ontology, embeddings, classifier)

    def publish() -> Classified:
        # The refresh ranks the queue by the new suggestions, and asks for another round if due.
        is_outdated = inputs != _inputs(dataset, ontology, tagged_sentences(dataset, ontology))
        if changed or is_outdated or (_has_learned(dataset) and not is_enough):
            request_refresh(dataset, None)
        if to_embed and CLASSIFIER in tagging_of(dataset).source_order:
            send(create_job(CLASSIFY, dataset, claim.job.created_by))
        return Classified(
            encoder=encoder_digest(name),
            inputs=inputs,
            tags=len(examples) if is_enough else 0,
            embedded=embedded,
            to_embed=to_embed,
        )

    return publish


def _inputs(dataset: Dataset, ontology: Ontology, tagged: dict[int, Tagged]) -> str:
    decisions = [(pk, each.decision) for pk, each in tagged.items()]
    sentences = dataset.sentence_states.count()
    return version_of(
        inventory_of(dataset).revision, sentences, findings_in_words(ontology), decisions
    )


def _embed(claim: Claim, embeddings: Embeddings, tagged: dict[int, Tagged]) -> tuple[int, int]:
    """The tagged sentences, then the most frequent. Returns how many are done, and left."""
    missing = list(embeddings.missing().order_by("-reports", "pk").values_list("pk", flat=True))
    missing.sort(key=lambda pk: pk not in tagged)
    turn = Turn(claim)
    done = 0
    for batch in chunked(missing, EMBEDDED_AT_ONCE):
        may_stop = done and batch[0] not in tagged
        if may_stop and (turn.is_over() or turn.seconds > LONGEST_EMBEDDING_SECONDS):
            break
        claim.progress("Encoding sentences", done / len(missing))
        embeddings.add(batch)
        done += len(batch)
    return done, len(missing) - done


def _guess(
    claim: Claim, ontology: Ontology, embeddings: Embeddings, classifier: EncoderClassifier
) -> int:
    every = list(embeddings.present().order_by("-reports", "pk").values_list("pk", flat=True))
    changed = 0
    for number, batch in enumerate(chunked(every, GUESSED_AT_ONCE)):
        claim.progress("Suggesting", number * GUESSED_AT_ONCE / len(every))
        ids, texts, vectors = embeddings.load(batch)
        if ids:
            guesses = classifier.suggest(texts, vectors)
            changed += store_suggestions(claim, ontology, dict(zip(ids, guesses, strict=True)))
    return changed
