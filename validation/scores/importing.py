"""The life of an uploaded table of scores: a preview, choices, and then the import."""

from pathlib import Path

from django.db import transaction

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of
from common.uploads import discard_uploads, stored_path
from corpus.formats.checks import printable
from jobs.dispatch import create_job, send
from jobs.models import Job
from validation.scores.choices import Choices
from validation.scores.lookup import RUN
from validation.scores.matching import FindingNames, model_findings
from validation.scores.models import Model, ScoreImport
from validation.scores.results import ScorePreview

PREVIEW = "preview-scores"
IMPORT = "import-scores"
LONGEST_NAME, LONGEST_VERSION = 80, 40


def create_import(dataset: Dataset, path: Path) -> ScoreImport:
    return dataset.score_imports.create(
        file_name=printable(path.name)[:255], path=stored_path(path)
    )


def version_of_import(source: ScoreImport) -> str:
    """For a page left open, which must not import by what someone has previewed since."""
    return version_of(source.preview_job_id)


def preview_of(source: ScoreImport) -> ScorePreview | None:
    return source.preview_job.result_as(ScorePreview) if source.preview_job else None


@transaction.atomic
def request_preview(
    shown: ScoreImport, by: User | None, choices: Choices, seen: str | None = None
) -> ScoreImport:
    source = _waiting(shown, seen)
    _forget_previews(source)
    source.stored_choices = choices.model_dump(mode="json")
    source.preview_job = send(create_job(PREVIEW, source.dataset, by, import_id=source.pk))
    source.job = None
    source.save()
    return source


@transaction.atomic
def start_import(
    shown: ScoreImport, by: User | None, choices: Choices, seen: str | None = None
) -> Job:
    """Its job, which the caller sends or runs."""
    source = _waiting(shown, seen)
    choices = choices.model_copy(update=tidy_name(choices.name, choices.version))
    preview = preview_of(source)
    if preview and preview.columns and choices.layout in (preview.layout, source.choices.layout):
        # The job would refuse the same, but only after reading the table again.
        model_findings(preview.columns, choices, FindingNames(source.dataset))
    source.stored_choices = choices.model_dump(mode="json")
    source.job = create_job(IMPORT, source.dataset, by, import_id=source.pk)
    source.save()
    audit(by, source.dataset, "import of scores started", job=source.job.pk)
    return source.job


@transaction.atomic
def discard_import(shown: ScoreImport) -> None:
    delete_unread(_waiting(shown))


def delete_unread(source: ScoreImport) -> None:
    forget_file(source)
    source.delete()


def forget_file(source: ScoreImport) -> None:
    """An upload may hold names and patients' ids, so it lasts only as long as it is needed."""
    file = source.file
    transaction.on_commit(lambda: discard_uploads([file]))
    source.path = ""
    _forget_previews(source)


def tidy_name(name: str, version: str) -> dict[str, str]:
    name, version = (" ".join(printable(each).split()) for each in (name, version))
    if not 0 < len(name) <= LONGEST_NAME or len(version) > LONGEST_VERSION:
        raise Refusal(
            f"A model needs a name of at most {LONGEST_NAME} characters, and its version "
            f"may have {LONGEST_VERSION}."
        )
    if RUN.fullmatch(name):
        raise Refusal(
            f"{name!r} would be taken for one of Readroom's own runs. Choose another name."
        )
    return {"name": name, "version": version}


def versions_of(dataset: Dataset, name: str) -> list[Model]:
    """The newest first. SQLite would ignore the case of ASCII letters only."""
    outside = dataset.models.filter(run=None)
    return [model for model in outside if model.name.casefold() == name.casefold()]


def _forget_previews(source: ScoreImport) -> None:
    """They quote ids, which would outlast a patient's removal there."""
    source.dataset.jobs.filter(kind=PREVIEW, params__import_id=source.pk).update(result={})


def _waiting(shown: ScoreImport, seen: str | None = None) -> ScoreImport:
    source = ScoreImport.objects.select_for_update(no_key=True).filter(pk=shown.pk).first()
    if source is None:
        raise Refusal("This table was discarded.")
    if source.model_id:
        raise Refusal("This table has been imported already.")
    if source.is_busy:
        raise Refusal("This table is being read. Wait until that has finished.")
    require_unchanged(seen, version_of_import(source), "This preview")
    return source
