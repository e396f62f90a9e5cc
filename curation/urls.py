from django.urls import include, path

from curation.views import label_sets, ontology, progress, rules, searches, sentences, tagger

in_dataset = [
    path("tag/", tagger.tagger, name="tagger"),
    path("tag/next/", tagger.next_sentences, name="next-sentences"),
    path("tag/decide/", tagger.decide, name="decide"),
    path("tag/progress/", progress.progress_page, name="tagging-progress"),
    path("tag/refresh/", progress.refresh, name="refresh-queue"),
    path("tag/overlap/", progress.set_overlap, name="set-overlap"),
    path("tag/coverage.svg", progress.coverage_chart, name="coverage-chart"),
    path("sentences/", sentences.sentence_table, name="sentences"),
    path("sentences/<int:sentence_id>/", sentences.sentence_page, name="sentence"),
    path("rules/", rules.rule_list, name="rules"),
    path("rules/new/", rules.write_rule, name="write-rule"),
    path("rules/<int:rule_id>/", rules.rule_page, name="rule"),
    path("rules/<int:rule_id>/approve/", rules.approve_rule, name="approve-rule"),
    path("rules/<int:rule_id>/revoke/", rules.revoke_rule, name="revoke-rule"),
    path("ontology/", ontology.ontology_page, name="ontology"),
    path("ontology/new/", ontology.finding_page, name="new-finding"),
    path("ontology/import/", ontology.import_ontology, name="import-ontology"),
    path("ontology/ontology.toml", ontology.export_ontology, name="export-ontology"),
    path("ontology/<int:finding_id>/", ontology.finding_page, name="finding"),
    path("ontology/<int:finding_id>/fate/", ontology.finding_fate, name="finding-fate"),
    path("labels/", label_sets.label_set_list, name="label-sets"),
    path("labels/build/", label_sets.build_label_set, name="build-label-set"),
    path("labels/noise/", searches.noise_page, name="label-noise"),
    path("labels/noise/<int:search_id>/", searches.search_page, name="search"),
    path("labels/<int:label_set_id>/", label_sets.label_set_page, name="label-set"),
    path("labels/<int:label_set_id>/labels.csv", label_sets.download, name="download-labels"),
    path("labels/<int:label_set_id>/compare/", label_sets.compare, name="compare-label-sets"),
    path("labels/<int:label_set_id>/findings/<key>/", label_sets.positives, name="positives"),
]
urlpatterns = [path("datasets/<slug>/", include(in_dataset))]
