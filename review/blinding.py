"""Who may see a study's pools, cases and answers, and the record of who has."""

from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus.embargoes import require_visible, withheld_splits
from corpus.models import Split
from review.models import Study


def splits_behind(study: Study) -> set[str]:
    """Those of its cases, and the validation split, where its runs' thresholds come from."""
    if len(study.splits) > 1:  # Its text searches run over every report.
        return set(Split.values)
    if study.run_id or (study.pk and study.post_hoc_runs.exists()):
        return {*study.splits, Split.VALIDATION.value}
    return set(study.splits)


def is_withheld(user: User, study: Study) -> bool:
    withheld = withheld_splits(user, study.dataset)
    return bool(withheld) and not withheld.isdisjoint(splits_behind(study))


def is_blind(user: User, study: Study) -> bool:
    """Also true of someone who is to read it, so that its page does not unblind them."""
    is_reader = study.assignments.filter(user=user, knew_pools=False).exists()
    return (is_reader and study.state != Study.State.CLOSED) or is_withheld(user, study)


def sees_progress(user: User, study: Study) -> bool:
    """The number of cases tells how many positives were found. Its own readers know it anyway."""
    if not is_withheld(user, study):
        return True
    return study.state == Study.State.OPEN and study.assignments.filter(user=user).exists()


def require_not_withheld(user: User | None, study: Study) -> None:
    """`user` is None when Readroom acts by itself."""
    if user:
        require_visible(user, study.dataset, *splits_behind(study))


def disclose(user: User, study: Study) -> Study:
    """Call it before showing pools, cases or answers."""
    require_not_withheld(user, study)
    if study.state != Study.State.CLOSED:
        study.informed.add(user)
    return study


def require_results(user: User, study: Study) -> None:
    require_not_withheld(user, study)
    if not Study.objects.filter(pk=study.pk, state=Study.State.CLOSED).exists():
        raise Refusal("A study has results once it is closed.")


def studies_with_results(user: User, dataset: Dataset) -> list[Study]:
    withheld = withheld_splits(user, dataset)
    closed = dataset.studies.filter(state=Study.State.CLOSED).select_related("job")
    return [study for study in closed if withheld.isdisjoint(splits_behind(study))]
