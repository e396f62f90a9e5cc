"""What is still to be asked of the language model, what that would cost, and asking for it."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet, Sum
from django.db.models.functions import Length

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from common.stale_forms import StaleForm, version_of
from curation.models import LanguageModelAnswer, SentenceState
from curation.ontology.findings import Ontology
from curation.sentence_states import lock_tagging
from curation.suggestions.sources.configuration import URL, language_model
from curation.suggestions.sources.nearest import EXAMPLES
from curation.suggestions.sources.prompt import Prompt
from curation.suggestions.teaching import findings_in_words
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.results import JobResult

ASK = "ask-language-model"
# Rough, and used only until the server has counted some.
CHARACTERS_PER_TOKEN = 4
TOKENS_AROUND_EXAMPLE = 20
TOKENS_PER_ANSWER = 50


class Asked(JobResult):
    sentences: int = 0  # to which the model replied
    refused: int = 0  # of those replies
    failed: int = 0  # sentences to which it did not
    tokens_sent: int = 0
    tokens_received: int = 0
    seconds: float = 0
    continued_by: int | None = None  # the job that goes on, if this one gave way to others


@dataclass(frozen=True)
class Cost:
    sentences: int
    tokens_sent: int
    tokens_received: int
    is_measured: bool  # from the last job, rather than guessed from the text's length
    seconds: float | None
    price: float | None


class Question:
    """This dataset's ontology, as put to the model that is set now."""

    def __init__(self, dataset: Dataset) -> None:
        model = language_model()
        if model is None:
            raise Refusal(f"No language model is set. Whoever runs the site names one in {URL}.")
        self.dataset = dataset
        self.model = model
        self.ontology = Ontology(dataset)
        self.prompt = Prompt(findings_in_words(self.ontology))
        self.digest = self.prompt.digest(model.name)
        # Someone who agrees to send text agrees to this address too.
        self.version = version_of(self.digest, model.url)

    def answers(self) -> QuerySet[LanguageModelAnswer]:
        answers = LanguageModelAnswer.objects.filter(question=self.digest)
        return answers.filter(sentence__dataset=self.dataset)

    def unasked(self) -> QuerySet[SentenceState]:
        """Only sentences that a current report has."""
        answer = LanguageModelAnswer.objects.filter(sentence=OuterRef("pk"), question=self.digest)
        return self.dataset.sentence_states.filter(~Exists(answer), reports__gt=0)

    def faults(self) -> dict[str, int]:
        """How many sentences have no usable answer, by cause."""
        faulty = self.answers().exclude(fault="")
        return dict(faulty.values_list("fault").annotate(count=Count("pk")).order_by("-count"))

    def cost(self) -> Cost:
        totals = self.unasked().aggregate(
            sentences=Count("pk"), characters=Sum(Length("sentence__text"), default=0)
        )
        sentences = totals["sentences"]
        last = self._last_asked()
        seconds = sentences * last.seconds / last.sentences if last else None
        if last and last.tokens_sent:
            sent = sentences * last.tokens_sent / last.sentences
            received = sentences * last.tokens_received / last.sentences
        else:
            characters = sentences * len(self.prompt.instructions)
            characters += (1 + EXAMPLES) * totals["characters"]
            sent = characters / CHARACTERS_PER_TOKEN + sentences * EXAMPLES * TOKENS_AROUND_EXAMPLE
            received = sentences * TOKENS_PER_ANSWER
        price = None
        if self.model.prices:
            price = (sent * self.model.prices[0] + received * self.model.prices[1]) / 1e6
        is_measured = last is not None and last.tokens_sent > 0
        return Cost(sentences, round(sent), round(received), is_measured, seconds, price)

    def _last_asked(self) -> Asked | None:
        jobs = self.dataset.jobs.filter(kind=ASK, state=Job.State.DONE)
        job = jobs.filter(params__version=self.version, result__sentences__gt=0).first()
        return job.result_as(Asked) if job else None


@transaction.atomic
def request_answers(dataset: Dataset, by: User | None, sentences: int, version: str) -> Job:
    """For at most so many sentences. `version` is that of the question whose cost was shown."""
    lock_tagging(dataset)
    question = Question(dataset)
    if active := active_asking(dataset):
        return active
    if version != question.version:
        raise StaleForm(
            "The language model or the list of findings has changed since the cost was shown, so "
            "nothing was sent. Look at the cost again."
        )
    model = question.model
    audit(by, dataset, "language model asked", to=model.address, model=model.name, most=sentences)
    # A total, so that a job that is killed and resumed sends no more than was agreed.
    up_to = question.answers().count() + sentences
    return send(create_job(ASK, dataset, by, version=version, up_to=up_to))


@transaction.atomic
def forget_faults(dataset: Dataset, by: User | None) -> int:
    """Their sentences then count as not yet asked."""
    lock_tagging(dataset)
    if active_asking(dataset):
        raise Refusal("The language model is being asked. Wait until that ends, or cancel it.")
    count, _ = Question(dataset).answers().exclude(fault="").delete()
    if count:
        audit(by, dataset, "unusable answers forgotten", sentences=count)
    return count


def active_asking(dataset: Dataset) -> Job | None:
    return dataset.jobs.filter(kind=ASK, state__in=Job.ACTIVE).first()


def why_not_ask_again(job: Job) -> str:
    if job.dataset.jobs.filter(kind=ASK, pk__gt=job.pk).exists():
        return "The language model has been asked again since. Go on from the Sources page."
    return ""
