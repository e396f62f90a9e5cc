"""Who may see a study's pools, cases and answers, and the record of who has."""

from accounts.models import User
from common.refusal import Refusal
from corpus.embargoes import require_visible, withheld_splits
from review.models import Study


def is_blind(user: User, study: Study) -> bool:
    """A reader of this study, or one who is about to be, sees its progress and nothing else."""
    is_reader = study.assignments.filter(user=user, knew_pools=False).exists()
    reading = is_reader and study.state != Study.State.CLOSED
    return reading or study.split in withheld_splits(user, study.dataset)


def disclose(user: User, study: Study) -> Study:
    """Call it before showing pools, cases or answers."""
    require_visible(user, study.dataset, study.split)
    if study.state != Study.State.CLOSED:
        study.informed.add(user)
    return study


def disclose_results(user: User, study: Study) -> Study:
    require_visible(user, study.dataset, study.split)
    if study.state != Study.State.CLOSED:
        raise Refusal("A study has results once it is closed.")
    return study
