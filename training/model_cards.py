"""A finished run as one zip: weights, settings, results and a card that describes them."""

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
from curation.labels.datasheets import datasheet
from training.models import Run

USE = """\
A research model, not a medical device. It has been tested only on exams like those it trained on,
against labels that are themselves imperfect (see `DATASHEET.md`). Weights can carry traces of their
training images, so share them as you would the data."""
PREPROCESSING = """\
1. Take the exam's first {views} as 8-bit grey, as a person first sees it. For DICOM that is the
   modality LUT, then the VOI LUT or window, then an inversion if it is MONOCHROME1.
2. Resize it to {image_size} x {image_size} pixels, bilinear, whatever its shape.
3. Give it zero mean and unit deviation, then take the central {crop_size} x {crop_size} pixels.
4. Run the network.{noise}
5. Calibrate each score p as sigmoid(slope * logit(p) + intercept), from `model.json`.

With Readroom's `ml` package, this does all five for PNG or JPEG:

    python -m ml score FOLDER frontal.png{lateral}
"""


def model_download(run: Run, by: User) -> FileResponse:
    require_visible(by, run.dataset, *Split.values)
    audit(by, run.dataset, "model exported", run=run.pk)
    file = tempfile.TemporaryFile(dir=settings.READROOM_HOME)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("MODEL_CARD.md", model_card(run))
        archive.writestr("DATASHEET.md", datasheet(run.label_set))
        for path in (run.folder.weights, run.folder.model, run.folder.results):
            archive.write(path, path.name)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"run-{run.pk}.zip")


def model_card(run: Run) -> str:
    recipe, results, model = run.recipe, run.results, run.folder.read_model()
    dual = recipe.views == "dual"
    facts = [
        ("dataset", f"{run.dataset}{' (synthetic)' * run.dataset.is_synthetic}"),
        ("labels", run.label_set),
        ("exams", f"{run.exams['train']:,} training, {run.exams['validation']:,} validation"),
        ("network", f"{recipe.views} {recipe.encoder} from {recipe.weights}, {recipe.head} head"),
        ("parameters", f"{model['parameters']:,}"),
        ("changed from the preset", ", ".join(map("=".join, run.overrides.items())) or "nothing"),
        ("seed", recipe.seed),
        ("kept epoch", f"{results['best_epoch']} of {len(run.history)}"),
        ("trained", f"{run.job.finished_at:%Y-%m-%d} on {run.device}"),
        *model["versions"].items(),
    ]
    findings = [
        (
            each["name"],
            each["positives"],
            figure(each["auc"]),
            " to ".join(map(figure, each["interval"] or [None])),
            figure(each["average_precision"]),
        )
        for each in results["findings"]
    ]
    groups = [(each["name"], each["exams"], figure(each["auc"])) for each in results["subgroups"]]
    summary = ", ".join(f"{name.upper()} {figure(v)}" for name, v in results["summary"].items())
    steps = PREPROCESSING.format(
        views="frontal and first lateral, each" if dual else "frontal",
        image_size=recipe.image_size,
        crop_size=recipe.crop_size,
        noise=" A missing lateral is standard normal noise." * dual,
        lateral=" lateral.png" * dual,
    )
    parts = [
        f"# {plain(run)}",
        USE,
        table(["what", "value"], facts),
        f"## On {results['exams']:,} test exams\n\n{summary}.",
        table(["finding", "positives", "AUC", "95% interval", "average precision"], findings),
        table(["subgroup", "exams", "mean AUC"], groups),
        f"## Preprocessing\n\n{steps}",
    ]
    return "\n\n".join(parts)
