"""Every route, with the role that it needs."""

from django.urls import URLResolver, get_resolver, reverse

from accounts.models import Role

PUBLIC = {"sign-in", "sign-out", "join", "health", "api-schema", "api-docs", "api-missing"}
PUBLIC |= {"provider-sign-in", "provider-return"}
PUBLIC |= {"manual", "manual-page", "manual-picture", "manual-search"}
SIGNED_IN = {"home", "datasets", "password", "tokens", "api-presets", "api-datasets"}
SIGNED_IN |= {"doctor", "cached-features"}  # These are for a site admin.
PAGES = """
    admin: run-aucs changes-chart
    admin: fetch study-endpoints study-endpoint study-mrmcaov study-imrmc study-report
    admin: file-comparison plan plan-power plan-agreement plan-width
    reader: reading read case-image case-report grade aid sign-off
    curator: exams exam sort-images flagged-images exam-image error-review review-errors mark-error
    curator: suspect-review review-suspects mark-suspect reviewed-exam reviewed-image validations
    curator: validation whole-validation validation-overview download-validation validation-table
    curator: validation-finding validation-curves validation-subgroups validation-months models
    curator: model heat-maps suspects label-checks label-check next-report read-report
    curator: settle-report upload-answers close-label-check delete-label-check label-errors cohorts
    curator: new-cohort cohort edit-cohort select-cohort delete-cohort tagger next-sentences decide
    curator: tagging-progress refresh-queue coverage-chart sentences sentence sources
    curator: train-classifier rules write-rule rule approve-rule revoke-rule ontology new-finding
    curator: export-ontology finding label-sets build-label-set label-noise search label-set
    curator: describe-label-set delete-label-set compare-label-sets positives job-status
    admin: imports import undo-import rejected audit export-audit removals split-again
    admin: cohort-overlap set-aside studies new-study study edit-study question assign-reader
    admin: unassign-reader open-study close-study study-protocol amend-study study-marks
    admin: delete-draft grades upload-reference replaced-references adjudicate compare-run
    admin: study-results study-roc study-forest study-table agreement agreement-forest
    admin: agreement-table file-results file-forest file-power file-table error-marks
    admin: suspect-marks new-validation uploaded-references delete-reference delete-validation
    admin: upload-scores score-import discard-scores edit-model delete-model rejected-scores
    admin: unscored-exams runs run delete-run refit-run refitting run-changes run-curves
    admin: download-run run-finding comparison-chart finding-curves compare-runs score
    admin: predictions export-sample export-cohort set-overlap transfer-tags export-tags
    admin: take-differences order-sources ask-language-model forget-faults import-ontology
    admin: finding-fate mark-label-set download-labels download-attributes download-chexpert
    admin: datasheet jobs job cancel-job retry-job people change-roles new-link remove-member
"""
OPERATIONS = """
    admin: fetch study-report mrmcaov imrmc pilots power-plan power-plot width-plan width-plot
    reader: assignments worklist case case-report grade aid sign-off
    curator: job exams exam view preview findings finding finding-versions sentences queue refresh
    curator: tags undo-tag rules rule approve-rule revoke-rule sources train-classifier label-sets
    curator: label-set exam-attributes cohorts cohort select-cohort cohort-exams label-checks
    curator: upload-label-check label-check answers close-label-check label-figures source-figures
    curator: label-errors suspects heat-maps models scoring-model validations validation
    curator: validation-results validation-report validation-table error-review cell-exams
    curator: error-marks suspect-marks
    admin: members member audit jobs cancel-job retry-job imports import preview-import
    admin: start-import undo-import rejections split-again lost-sentences patient removals
    admin: lift-removal set-aside take-in fate tag-file order-sources ask-language-model
    admin: forget-faults current-label-set labels attributes chexpert datasheet cohort-overlap
    admin: manifest-csv manifest-parquet sample runs run run-estimate refit-run run-changes model
    admin: comparison predictions unscored-exams score-imports score-import score-rejections
    admin: uploaded-references uploaded-reference export-error-marks studies study question hits
    admin: readers reader open-study close-study study-conduct study-protocol study-progress
    admin: study-marks results grades reference disputes post-hoc grade-files
"""
# A curator may read these, and only an admin may send anything else to them.
CHANGED_BY_ADMINS = {"api-validations", "api-validation", "api-scoring-model"}


def _roles_by_route(table, prefix=""):
    lines = (line.split(":") for line in table.strip().splitlines())
    return {prefix + name: {role.strip()} for role, names in lines for name in names.split()}


NEEDS = _roles_by_route(PAGES) | _roles_by_route(OPERATIONS, "api-")
NEEDS["dataset"] = NEEDS["api-dataset"] = set(Role.values)


def routes(patterns=None, parameters=()):
    if patterns is None:
        patterns = get_resolver().url_patterns
    for pattern in patterns:
        own = (*parameters, *pattern.pattern.converters)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, own)
        else:
            yield pattern.name, own


def addresses(values, **other):
    """Each dataset route's name and address, filled in from `World.values`."""
    for name, parameters in routes():
        if name in NEEDS:
            yield (
                name,
                reverse(name, kwargs={each: (values | other)[each] for each in parameters}),
            )
