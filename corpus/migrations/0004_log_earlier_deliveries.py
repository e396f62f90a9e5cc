"""0.1.0 noted only what a later import changed. Write that down as each import's deliveries."""

from typing import Any

from django.db import migrations
from django.db.models import F, Q
from more_itertools import chunked

from corpus.identity import patient_key, pseudonym_of

IMAGE_FIELDS = (
    "view",
    "projection",
    "path",
    "name",
    "sha256",
    "pixel_digest",
    "has_burned_in_text",
    "width",
    "height",
)


def log_deliveries(apps: Any, editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("corpus", name).objects

    by_another_import = ~Q(added_by=F("exam__added_by"))
    reports = rows("Report").filter(by_another_import | Q(is_current=False))
    ids = {
        *rows("Completion").values_list("exam", flat=True),
        *reports.values_list("exam", flat=True),
        *rows("Image").filter(by_another_import).values_list("exam", flat=True),
    }
    for some in chunked(sorted(ids), 500):
        exams = rows("Exam").filter(pk__in=some).select_related("patient")
        for exam in exams.prefetch_related("completions", "reports", "images"):
            for fields, images in _deliveries_of(exam):
                delivery = rows("LoggedDelivery").create(exam=exam, **fields)
                for image in images:
                    delivery.images.create(**{name: getattr(image, name) for name in IMAGE_FIELDS})

    events = apps.get_model("accounts", "AuditEvent").objects.filter(action="views set")
    for details in events.values_list("details", flat=True):
        rows("Image").filter(pk__in=[pk for pk, _ in details["views"]]).update(is_sorted=True)
    if editor.connection.vendor == "postgresql":
        # A table cannot be altered while checks of its keys are waiting.
        editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


def _deliveries_of(exam: Any) -> list[tuple[dict[str, Any], list[Any]]]:
    """One for the exam's details as each import left them, and one for each report and image."""
    completions = sorted(exam.completions.all(), key=lambda completion: completion.pk)
    now = {name: getattr(exam, name) for name in ("source_id", "study_uid", "age", "sex", "date")}
    now.update(pseudonym=exam.patient.pseudonym, split=exam.patient.split)
    states = [*(completion.before for completion in completions), now]
    sources = [exam.added_by_id, *(completion.source_id for completion in completions)]

    def identity(source: int, state: dict[str, Any]) -> dict[str, Any]:
        own_pseudonym = pseudonym_of(patient_key("", state["source_id"]))
        return {
            "source_id": source,
            "exam_key": state["source_id"],
            "study_uid": state["study_uid"],
            "pseudonym": state["pseudonym"],
            "has_patient_id": state["pseudonym"] != own_pseudonym,
            "split": state["split"],
        }

    def identity_in(source: int) -> dict[str, Any]:
        known = [state for by, state in zip(sources, states, strict=True) if by <= source]
        return identity(source, known[-1] if known else states[0])

    deliveries: list[tuple[dict[str, Any], list[Any]]] = []
    filled = set()
    for source, state in zip(sources, states, strict=True):
        fields = identity(source, state)
        for name in ("age", "sex", "date"):
            if name not in filled and state[name] not in (None, ""):
                fields[name] = state[name]
                filled.add(name)
        deliveries.append((fields, []))
    reports = sorted(exam.reports.all(), key=lambda report: report.pk)
    latest = max((report.issued for report in reports if report.issued), default=None)
    for report in reports:
        fields = identity_in(report.added_by_id)
        # The current text stays current, even if its addendum bore an earlier time.
        issued = latest if report.is_current and report.issued else report.issued
        fields.update(report=report, issued=issued)
        deliveries.append((fields, []))
    deliveries += [(identity_in(image.added_by_id), [image]) for image in exam.images.all()]
    return deliveries


class Migration(migrations.Migration):
    dependencies = [("corpus", "0003_deliveries_and_removals")]
    operations = [
        migrations.RunPython(log_deliveries, migrations.RunPython.noop),
        migrations.DeleteModel(name="Completion"),
        migrations.RemoveField(model_name="import", name="used_by"),
    ]
