from collections.abc import Callable
from typing import Any

from django.urls import URLPattern, include, path, re_path

from api import (
    datasets,
    exams,
    imports,
    jobs,
    labels,
    ontology,
    reading,
    reference,
    results,
    rules,
    runs,
    studies,
    tagging,
)
from api.operations import resource


def route(address: str, name: str, **methods: Callable[..., Any]) -> URLPattern:
    return path(address, resource(**methods), name=f"api-{name}")


IMPORT, RULE, RUN = "imports/<int:import_id>/", "rules/<int:rule_id>/", "runs/<int:run_id>/"
JOB, LABEL_SET = "jobs/<int:job_id>/", "label-sets/<int:label_set_id>/"
STUDY, READING = "studies/<int:study_id>/", "reading/<int:study_id>/"
QUESTION = f"{STUDY}questions/<int:question_id>/"

# fmt: off
in_dataset = [
    route("", "dataset", get=datasets.get_dataset),
    route("members/", "members", get=datasets.list_members, post=datasets.add_member),
    route("members/<int:user_id>/", "member", put=datasets.set_roles,
          delete=datasets.remove_member),
    route("audit/", "audit", get=datasets.list_audit_events),
    route("jobs/", "jobs", get=jobs.list_jobs),
    route(JOB, "job", get=jobs.get_job),
    route(f"{JOB}cancel/", "cancel-job", post=jobs.cancel_job),
    route(f"{JOB}retry/", "retry-job", post=jobs.retry_job),

    route("imports/", "imports", get=imports.list_imports, post=imports.create_import),
    route(IMPORT, "import", get=imports.get_import, delete=imports.discard_import),
    route(f"{IMPORT}preview/", "preview-import", post=imports.preview_import),
    route(f"{IMPORT}start/", "start-import", post=imports.start_import),
    route(f"{IMPORT}undo/", "undo-import", post=imports.undo_import),
    route(f"{IMPORT}rejections/", "rejections", get=imports.list_rejections),
    route("exams/", "exams", get=exams.list_exams),
    route("exams/<int:exam_id>/", "exam", get=exams.get_exam),
    route("exams/<int:exam_id>/patient/", "patient", delete=exams.remove_patient),
    route("images/<int:image_id>/view/", "view", put=exams.set_view),
    route("images/<int:image_id>/preview.jpg", "preview", get=exams.get_preview),

    route("findings/", "findings", get=ontology.list_findings, post=ontology.add_finding),
    route("findings/<int:finding_id>/", "finding", put=ontology.change_finding),
    route("findings/<int:finding_id>/fate/", "fate", put=ontology.set_finding_fate),
    route("sentences/", "sentences", get=tagging.list_sentences),
    route("queue/", "queue", post=tagging.lease_sentences),
    route("queue/refresh/", "refresh", post=tagging.refresh_queue),
    route("tags/", "tags", get=tagging.list_tags, post=tagging.save_tag),
    route("tags/undo/", "undo-tag", post=tagging.undo_tag),
    route("tags/file/", "tag-file", get=tagging.export_tags, post=tagging.import_tags),
    route("rules/", "rules", get=rules.list_rules, post=rules.write_rule),
    route(RULE, "rule", get=rules.get_rule),
    route(f"{RULE}approve/", "approve-rule", post=rules.approve_rule),
    route(f"{RULE}revoke/", "revoke-rule", post=rules.revoke_rule),
    route("label-sets/", "label-sets", get=labels.list_label_sets, post=labels.build_label_set),
    route(LABEL_SET, "label-set", get=labels.get_label_set),
    route(f"{LABEL_SET}labels.csv", "labels", get=labels.export_labels),
    route(f"{LABEL_SET}datasheet.md", "datasheet", get=labels.export_datasheet),

    route("runs/", "runs", get=runs.list_runs, post=runs.launch_run),
    route(RUN, "run", get=runs.get_run),
    route(f"{RUN}model.zip", "model", get=runs.download_run),
    route(f"{RUN}comparisons/<int:other_id>/", "comparison", get=runs.compare_with_run),
    route(f"{RUN}exams/<int:exam_id>/heat-maps/", "heat-maps", post=runs.draw_heat_maps),
    route(f"{RUN}predictions/", "predictions", post=runs.score_exams),

    route("studies/", "studies", get=studies.list_studies, post=studies.draft_study),
    route(STUDY, "study", get=studies.get_study, put=studies.change_draft,
          delete=studies.delete_draft),
    route(QUESTION, "question", put=studies.change_question),
    route(f"{QUESTION}hits/", "hits", get=studies.list_hits, post=studies.strike_hits),
    route(f"{STUDY}readers/", "readers", post=studies.assign_reader),
    route(f"{STUDY}readers/<int:assignment_id>/", "reader", delete=studies.unassign_reader),
    route(f"{STUDY}open/", "open-study", post=studies.open_study),
    route(f"{STUDY}close/", "close-study", post=studies.close_study),
    route(f"{STUDY}results/", "results", get=results.get_results),
    route(f"{STUDY}grades.csv", "grades", get=results.export_grades),
    route(f"{STUDY}reference/", "reference", post=results.upload_reference),
    route(f"{STUDY}disputes/", "disputes", get=results.list_disputes, post=results.settle_disputes),
    route(f"{STUDY}post-hoc-runs/", "post-hoc", post=results.compare_post_hoc),
    route("grade-files/", "grade-files", post=results.analyse_grade_file),

    route("reading/", "assignments", get=reading.list_assignments),
    route(READING, "worklist", get=reading.get_worklist),
    route(f"{READING}cases/<int:position>/<str:view>.jpg", "case", get=reading.get_case_preview),
    route(f"{READING}grades/", "grade", post=reading.save_grade),
    route(f"{READING}aid/", "aid", post=reading.reveal_aid),
    route(f"{READING}sign-off/", "sign-off", post=reading.sign_off),
]
# fmt: on
version_1: list[Any] = [
    path("schema.json", reference.schema, name="api-schema"),
    path("docs/", reference.Docs.as_view(), name="api-docs"),
    route("presets/", "presets", get=runs.list_presets),
    route("datasets/", "datasets", get=datasets.list_datasets, post=datasets.create_dataset),
    path("datasets/<str:slug>/", include(in_dataset)),
    re_path("", reference.NoSuchRoute.as_view(), name="api-missing"),
]
urlpatterns = [path("api/v1/", include(version_1))]
