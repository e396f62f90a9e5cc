from django.urls import URLPattern, URLResolver, include, path

from curation.labels import search_views
from curation.labels import views as label_views
from curation.ontology import views as ontology_views
from curation.rules import views as rule_views
from curation.tagging import progress_views, sentence_views, tagger_views, transfer_views

in_dataset: list[URLPattern | URLResolver] = [
    path("tag/", tagger_views.tagger, name="tagger"),
    path("tag/next/", tagger_views.next_sentences, name="next-sentences"),
    path("tag/decide/", tagger_views.decide, name="decide"),
    path("tag/progress/", progress_views.progress_page, name="tagging-progress"),
    path("tag/refresh/", progress_views.refresh, name="refresh-queue"),
    path("tag/overlap/", progress_views.set_overlap, name="set-overlap"),
    path("tag/coverage.svg", progress_views.coverage_chart, name="coverage-chart"),
    path("tag/transfer/", transfer_views.transfer_page, name="transfer-tags"),
    path("tag/transfer/tags.jsonl", transfer_views.export_tags, name="export-tags"),
    path("tag/transfer/<int:job_id>/", transfer_views.take_differences, name="take-differences"),
    path("sentences/", sentence_views.sentence_table, name="sentences"),
    path("sentences/<int:sentence_id>/", sentence_views.sentence_page, name="sentence"),
    path("", include("curation.suggestions.urls")),
    path("rules/", rule_views.rule_list, name="rules"),
    path("rules/new/", rule_views.write_rule, name="write-rule"),
    path("rules/<int:rule_id>/", rule_views.rule_page, name="rule"),
    path("rules/<int:rule_id>/approve/", rule_views.approve_rule, name="approve-rule"),
    path("rules/<int:rule_id>/revoke/", rule_views.revoke_rule, name="revoke-rule"),
    path("ontology/", ontology_views.ontology_page, name="ontology"),
    path("ontology/new/", ontology_views.finding_page, name="new-finding"),
    path("ontology/import/", ontology_views.import_ontology, name="import-ontology"),
    path("ontology/ontology.toml", ontology_views.export_ontology, name="export-ontology"),
    path("ontology/<int:finding_id>/", ontology_views.finding_page, name="finding"),
    path(
        "ontology/<int:finding_id>/fate/",
        ontology_views.merge_retire_or_restore,
        name="finding-fate",
    ),
    path("labels/", label_views.label_set_list, name="label-sets"),
    path("labels/build/", label_views.build_label_set, name="build-label-set"),
    path("labels/noise/", search_views.noise_page, name="label-noise"),
    path("labels/noise/<int:search_id>/", search_views.search_page, name="search"),
    path("labels/<int:label_set_id>/", label_views.label_set_page, name="label-set"),
    path("labels/<int:label_set_id>/describe/", label_views.describe, name="describe-label-set"),
    path("labels/<int:label_set_id>/current/", label_views.mark_current, name="mark-label-set"),
    path("labels/<int:label_set_id>/delete/", label_views.delete, name="delete-label-set"),
    path("labels/<int:label_set_id>/labels.csv", label_views.labels_csv, name="download-labels"),
    path(
        "labels/<int:label_set_id>/attributes.csv",
        label_views.attributes_csv,
        name="download-attributes",
    ),
    path(
        "labels/<int:label_set_id>/chexpert.csv", label_views.chexpert_csv, name="download-chexpert"
    ),
    path("labels/<int:label_set_id>/datasheet.md", label_views.label_datasheet, name="datasheet"),
    path("labels/<int:label_set_id>/compare/", label_views.compare, name="compare-label-sets"),
    path("labels/<int:label_set_id>/findings/<key>/", label_views.positives, name="positives"),
]
urlpatterns = [path("datasets/<slug>/", include(in_dataset))]
