"""Which checkpoint each of a run's summary figures is from, for its page, card and command."""

from dataclasses import dataclass

from ml.results import SUMMARY_METRICS, RunResults

METRIC_NAMES = {"auc": "mean AUC", "nll": "NLL", "dice": "DICE", "pess": "PESS", "pcss": "PCSS"}
PLAIN_NAMES = {
    "auc": "mean AUC",
    "nll": "error (NLL), lower is better",
    "dice": "overlap with the labels (DICE)",
    "pess": "balanced accuracy by exam (PESS)",
    "pcss": "balanced accuracy by finding (PCSS)",
}


@dataclass
class CheckpointFigure:
    name: str
    term: str  # of the glossary
    reported: float | None
    epoch: int  # of the checkpoint that gave `reported`
    of_saved_weights: float | None

    @property
    def plain_name(self) -> str:
        return PLAIN_NAMES[self.term]


def checkpoint_figures(results: RunResults) -> list[CheckpointFigure]:
    own = results.saved_weights_summary
    return [
        CheckpointFigure(
            name=METRIC_NAMES[metric],
            term=metric,
            reported=results.summary.value_of(metric),
            epoch=results.summary_epochs[metric],
            of_saved_weights=own.value_of(metric) if own else None,
        )
        for metric in SUMMARY_METRICS
    ]


def checkpoint_note(results: RunResults) -> str:
    if results.cross_validation:  # A head on features is fitted in one step.
        return "Every figure is from the saved weights."
    if not results.mixes_checkpoints:
        return f"Every figure is from the saved weights, of epoch {results.best_epoch}."
    return (
        "As in Yao et al., each summary figure is from the checkpoint that was best at that metric "
        "on validation, so no one model gives them all. The saved weights are the checkpoint of "
        f"epoch {results.best_epoch}. They give the figures by finding and by subgroup, and every "
        "prediction."
    )
