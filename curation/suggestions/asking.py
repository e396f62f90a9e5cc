"""The job that asks the site's language model about each sentence once, most frequent first."""

import contextlib
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from more_itertools import chunked

from common.bulk import Among
from common.refusal import Refusal
from corpus.models import Sentence
from curation.models import LanguageModelAnswer
from curation.refresh_requests import request_refresh
from curation.sentence_states import still_stored
from curation.suggestions.giving_way import Turn
from curation.suggestions.questions import ASK, Asked, Question
from curation.suggestions.sources.chat_server import ChatServer, NoReply, Reply
from curation.suggestions.sources.interface import LANGUAGE_MODEL, Suggestion
from curation.suggestions.sources.nearest import NearestExamples
from curation.suggestions.sources.prompt import BadAnswer
from curation.suggestions.stored import store_suggestions
from curation.suggestions.suggesting import BATCH_SIZE
from curation.suggestions.teaching import tagged_sentences
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.registry import Publish

# So many in a row are the server's or the model's fault, and going on would only waste work.
MOST_FAILURES, MOST_REFUSALS = 8, 25


def ask_language_model(
    claim: Claim, version: str, up_to: int, is_continued: bool = False
) -> Publish:
    """Until `up_to` sentences have an answer, counting those that had one before."""
    question = Question(claim.dataset)
    if question.version != version:
        raise Refusal(
            "The language model or the list of findings is not the one whose cost was shown, so "
            "nothing more was sent. Ask again from the Sources page. If this recurs, give the "
            "workers the same settings as the web server."
        )
    if not is_continued:
        _use_kept_answers(claim, question)
    answered = question.answers().count()
    unasked = question.unasked().order_by("-reports", "pk").values_list("pk", flat=True)
    ids = list(unasked[: max(up_to - answered, 0)])

    turn = Turn(claim)
    record = _Record(claim, question)
    with contextlib.closing(_replies(claim, question, ids, turn)) as replies:
        for pk, text, reply in replies:
            record.add(pk, text, reply)
            claim.progress("Asking the language model", record.handled / len(ids))
    result = record.result
    result.seconds = turn.seconds
    is_finished = record.handled == len(ids)
    if is_finished and record.failures and not result.sentences:
        raise record.gave_up()

    def publish() -> Asked:
        by = claim.job.created_by
        if is_finished:
            request_refresh(claim.dataset, by)
        else:
            rest = create_job(
                ASK, claim.dataset, by, version=version, up_to=up_to, is_continued=True
            )
            result.continued_by = send(rest).pk
        return result

    return publish


def _use_kept_answers(claim: Claim, question: Question) -> None:
    """Another model or ontology may have been tried since they were given."""
    ids = list(question.answers().values_list("sentence", flat=True))
    for batch in chunked(ids, BATCH_SIZE):
        claim.progress("Using the answers that were kept")
        kept = question.answers().filter(Among("sentence", batch))
        suggestions = {
            pk: Suggestion.from_json(stored) if stored else Suggestion(LANGUAGE_MODEL)
            for pk, stored in kept.values_list("sentence", "suggestion")
        }
        store_suggestions(claim, question.ontology, suggestions)


def _replies(
    claim: Claim, question: Question, ids: list[int], turn: Turn
) -> Generator[tuple[int, str, Reply | NoReply], None, None]:
    """As they come. Once the turn is over, only those that have been asked for already."""
    prompt, at_once = question.prompt, question.model.requests
    nearest = NearestExamples(list(tagged_sentences(claim.dataset, question.ontology).values()))
    server = ChatServer(question.model)
    threads = ThreadPoolExecutor(at_once)
    waiting = _texts_in_order(ids)
    pending: dict[Future[Reply], tuple[int, str]] = {}
    try:
        while True:
            for pk, text in islice(waiting, at_once - len(pending)):
                messages = prompt.messages(text, nearest.of(text))
                pending[threads.submit(server.complete, messages, prompt.schema)] = (pk, text)
            if not pending:
                return
            done, _ = wait(pending, timeout=1, return_when=FIRST_COMPLETED)
            claim.stop_if_lost()
            for future in done:
                pk, text = pending.pop(future)
                try:
                    yield pk, text, future.result()
                except NoReply as failure:
                    yield pk, text, failure
            if turn.is_over():
                waiting = iter(())
    finally:
        server.close()
        threads.shutdown(wait=False, cancel_futures=True)


def _texts_in_order(ids: list[int]) -> Iterator[tuple[int, str]]:
    for batch in chunked(ids, BATCH_SIZE):
        texts = dict(Sentence.objects.filter(Among("pk", batch)).values_list("pk", "text"))
        yield from ((pk, texts[pk]) for pk in batch if pk in texts)


class _Record:
    """Stores each answer as it comes, so that a job that is killed loses next to nothing."""

    def __init__(self, claim: Claim, question: Question) -> None:
        self._claim = claim
        self._question = question
        self._refusals_in_a_row = 0
        self.failures: dict[int, str] = {}  # since the last reply: their causes, by sentence
        self.result = Asked()

    @property
    def handled(self) -> int:
        return self.result.sentences + self.result.failed

    def add(self, pk: int, text: str, reply: Reply | NoReply) -> None:
        if isinstance(reply, NoReply):
            self.result.failed += 1
            self.failures[pk] = str(reply)
            if len(self.failures) >= MOST_FAILURES:
                raise self.gave_up()
            return
        # The server works, so the trouble is with those sentences. They must not head every job.
        for failed, cause in self.failures.items():
            self._store(failed, Suggestion(LANGUAGE_MODEL), cause)
        self.failures.clear()

        self.result.sentences += 1
        self.result.tokens_sent += reply.tokens_sent
        self.result.tokens_received += reply.tokens_received
        try:
            self._store(pk, self._question.prompt.read_answer(text, reply.content))
            self._refusals_in_a_row = 0
        except BadAnswer as fault:
            self._store(pk, Suggestion(LANGUAGE_MODEL), str(fault))
            self.result.refused += 1
            self._refusals_in_a_row += 1
            if self._refusals_in_a_row >= MOST_REFUSALS:
                raise Refusal(
                    f"{MOST_REFUSALS} answers in a row could not be used, the last because "
                    f"{fault}. The model may be too small, or its server may ignore JSON schemas."
                ) from None

    def gave_up(self) -> Refusal:
        cause = list(self.failures.values())[-1]
        return Refusal(
            f"The language model gives no answers: {cause}. What it has answered so far is kept, "
            "and a retry goes on from there."
        )

    def _store(self, pk: int, suggestion: Suggestion, fault: str = "") -> None:
        answer = LanguageModelAnswer(
            sentence_id=pk,
            question=self._question.digest,
            suggestion=suggestion.as_json() if suggestion.decision else {},
            fault=fault,
        )
        with self._claim.writing():
            if still_stored([pk]):
                LanguageModelAnswer.objects.bulk_create([answer], ignore_conflicts=True)
                store_suggestions(self._claim, self._question.ontology, {pk: suggestion})
