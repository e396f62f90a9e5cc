from curation.suggestions.questions import Question, request_answers
from tests.database.building import run_jobs, sentence
from tests.language_models import completion, without_findings


def ask(dataset, sentences=1000, may_fail=False):
    job = request_answers(dataset, None, sentences, Question(dataset).version)
    run_jobs(may_fail)
    job.refresh_from_db()
    return job


def answering(server, answers):
    """By sentence. The model is unsure of the others."""
    unsure = without_findings("unsure", "")
    server.answer = lambda text: completion(answers.get(text, unsure))


def suggested(dataset, text):
    state = sentence(dataset, text).state
    if state.suggestion is None:
        return None
    return state.suggested_by, " ".join(state.suggested_findings) or state.suggested_kind
