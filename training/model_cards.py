"""A finished run as one zip: weights, settings, results and a card that describes them."""

import json
import tempfile
import zipfile

from django.conf import settings
from django.http import FileResponse

from accounts.audit import audit
from accounts.models import User
from common.markdown import plain, table
from common.templatetags.figures import figure
from corpus.embargoes import require_visible
from corpus.models import Split
from curation.checks.quality import quality_in_markdown
from curation.labels.datasheets import datasheet
from ml.descriptions import preprocessing_steps
from ml.results import RunResults
from ml.run_folder import SavedModel
from training.checkpoint_figures import checkpoint_figures, checkpoint_note
from training.models import Run

USE = """\
A research model, not a medical device. It has been tested only on exams like those it trained on,
against labels that are themselves imperfect (see `DATASHEET.md`). Weights can carry traces of their
training images, so share them as you would the data."""
ENRICHED = """\
The test exams were topped up with positives, so average precision is higher than it would be among
unselected exams."""
ENRICHED_COHORT = """\
The cohort was chosen by labels or report words. Probabilities and average precision hold for exams
like its own, and not for unselected ones."""
WITH_READROOM = "With Readroom's `ml` package, this does all of it for PNG or JPEG:"


def model_download(run: Run, by: User) -> FileResponse:
    require_visible(by, run.dataset, *Split.values)
    audit(by, run.dataset, "model exported", run=run.pk)
    file = tempfile.TemporaryFile(dir=settings.READROOM_HOME)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("MODEL_CARD.md", model_card(run))
        archive.writestr("DATASHEET.md", datasheet(run.label_set))
        archive.writestr(run.folder.results.name, json.dumps(run.results.to_json(), indent=1))
        for path in run.folder.model_files():
            archive.write(path, path.name)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"run-{run.pk}.zip")


def model_card(run: Run) -> str:
    results = run.results
    parts = [
        f"# {plain(run)}",
        USE,
        table(["what", "value"], _facts(run)),
        f"## On {results.exams:,} test exams",
        checkpoint_note(results),
        _summary_table(results),
        _findings_table(results),
        table(
            ["subgroup", "exams", "mean AUC"],
            [(group.name, group.exams, figure(group.auc)) for group in results.subgroups],
        ),
    ]
    if run.recipe.test_positives:
        parts.append(ENRICHED)
    if run.cohort and run.cohort.is_enriched:
        parts.append(ENRICHED_COHORT)
    parts += ["## How good the labels are", quality_in_markdown(run.label_set)]
    parts += ["## Preprocessing", _preprocessing(run.folder.read_model())]
    return "\n\n".join(parts)


def _facts(run: Run) -> list[tuple[str, object]]:
    recipe = run.recipe
    model = run.folder.read_model()
    counts = run.exam_counts
    assert counts is not None
    changed = [f"{key}={value}" for key, value in run.overrides.items()]
    return [
        ("dataset", f"{run.dataset} (synthetic)" if run.dataset.is_synthetic else run.dataset),
        ("labels", run.label_set),
        ("cohort", run.cohort or "every exam"),
        ("exams", f"{counts.train:,} training, {counts.validation:,} validation"),
        ("network", f"{recipe.views} {recipe.encoder} from {recipe.weights}, {recipe.head} head"),
        ("parameters", f"{model.parameters:,}"),
        ("changed from the preset", ", ".join(changed) or "nothing"),
        ("seed", recipe.seed),
        *_how_chosen(run),
        ("trained", f"{run.job.finished_at:%Y-%m-%d} on {run.device}"),
        *model.versions.items(),
    ]


def _how_chosen(run: Run) -> list[tuple[str, object]]:
    if folded := run.results.cross_validation:
        return [
            ("fitted", "the head alone, on the frozen encoder's features"),
            ("regularised by", f"{folded.folds}-fold cross-validation in the training patients"),
        ]
    return [
        ("kept epoch", f"{run.results.best_epoch} of {len(run.history)}"),
        ("kept for", f"the best validation {run.recipe.keep_best[0]}"),
    ]


def _summary_table(results: RunResults) -> str:
    figures = checkpoint_figures(results)
    if not results.mixes_checkpoints:
        return table(["metric", "value"], [(each.name, figure(each.reported)) for each in figures])
    own = f"these weights (epoch {results.best_epoch})"
    rows = [
        (each.name, figure(each.of_saved_weights), figure(each.reported), each.epoch)
        for each in figures
    ]
    return table(["metric", own, "best checkpoint for the metric", "its epoch"], rows)


def _findings_table(results: RunResults) -> str:
    rows = [
        (
            each.name,
            each.positives,
            figure(each.auc),
            " to ".join(map(figure, each.interval)) if each.interval else "undefined",
            figure(each.average_precision),
        )
        for each in results.findings
    ]
    return table(["finding", "positives", "AUC", "95% interval", "average precision"], rows)


def _preprocessing(model: SavedModel) -> str:
    steps = [f"{number}. {step}" for number, step in enumerate(preprocessing_steps(model), 1)]
    images = "frontal.png lateral.png" if model.recipe.views == "dual" else "frontal.png"
    return "\n".join([*steps, "", WITH_READROOM, "", f"    python -m ml score FOLDER {images}", ""])
