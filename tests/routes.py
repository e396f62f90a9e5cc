"""Every route, with the role that it needs."""

from django.urls import URLResolver, get_resolver, reverse

from accounts.models import Role

PUBLIC = {"sign-in", "sign-out", "join", "health", "api-schema", "api-docs", "api-missing"}
PUBLIC |= {"provider-sign-in", "provider-return"}
PUBLIC |= {"manual", "manual-page", "manual-picture", "manual-search"}
SIGNED_IN = {"home", "datasets", "password", "tokens", "api-presets", "api-datasets"}
ROLES = {
    "reader": "reading read case-image grade aid sign-off",
    "curator": """models model error-review review-errors mark-error suspect-review review-suspects
        mark-suspect reviewed-exam reviewed-image
        exams exam exam-image job-status tagger next-sentences decide tagging-progress
    "reader": "reading read case-image case-report grade aid sign-off",
    "curator": """exams exam exam-image job-status tagger next-sentences decide tagging-progress
        refresh-queue coverage-chart sentences sentence rules write-rule rule approve-rule
        revoke-rule ontology new-finding export-ontology finding label-sets build-label-set
        label-noise search label-set compare-label-sets positives suspects sort-images
        flagged-images heat-maps label-checks label-check next-report read-report settle-report
        upload-answers close-label-check delete-label-check label-errors delete-label-set describe-label-set
        sources train-classifier""",
    "admin": """upload-scores score-import discard-scores edit-model delete-model rejected-scores
        unscored-exams error-marks suspect-marks
        imports import people change-roles new-link jobs job cancel-job retry-job
        set-overlap import-ontology finding-fate download-labels runs run run-curves finding-curves
        studies new-study study edit-study question assign-reader unassign-reader open-study
        close-study study-protocol amend-study study-marks delete-draft grades upload-reference adjudicate compare-run study-results
        study-roc study-forest study-table agreement agreement-forest agreement-table file-results
        file-forest file-table compare-runs score predictions undo-import rejected removals audit
        export-audit remove-member transfer-tags export-tags datasheet download-run run-finding
        comparison-chart export-sample replaced-references take-differences set-aside split-again delete-run file-power mark-label-set
        order-sources ask-language-model forget-faults download-attributes download-chexpert""",
}
API_ROLES = {
    "reader": "assignments worklist case grade aid sign-off",
    "curator": """models scoring-model error-review cell-exams error-marks suspect-marks
        job exams exam view preview findings finding sentences queue refresh tags undo-tag
    "reader": "assignments worklist case case-report grade aid sign-off",
    "curator": """job exams exam view preview findings finding sentences queue refresh tags undo-tag
        rules rule approve-rule revoke-rule label-sets label-set heat-maps label-checks label-check
        upload-label-check answers close-label-check label-figures label-errors finding-versions
        source-figures sources train-classifier""",
    "admin": """unscored-exams score-imports score-import score-rejections export-error-marks
        members member audit jobs cancel-job retry-job imports import preview-import
        start-import undo-import rejections patient fate tag-file labels datasheet runs run model
        comparison predictions studies study question hits readers reader open-study close-study
        study-conduct study-protocol study-progress study-marks results grades reference post-hoc disputes grade-files sample
        set-aside take-in split-again lost-sentences removals lift-removal current-label-set
        order-sources ask-language-model forget-faults attributes chexpert""",
}
ROLES["curator"] += " cohorts new-cohort cohort edit-cohort select-cohort delete-cohort"
ROLES["admin"] += " export-cohort cohort-overlap"
API_ROLES["curator"] += " exam-attributes cohorts cohort select-cohort cohort-exams"
API_ROLES["admin"] += " manifest-csv manifest-parquet cohort-overlap"
ROLES[
    "curator"
] += """ validations validation whole-validation validation-overview validation-finding
    validation-curves validation-subgroups validation-months download-validation validation-table"""
ROLES["admin"] += " new-validation delete-validation uploaded-references delete-reference"
API_ROLES["curator"] += (
    " validations validation validation-results validation-report validation-table"
)
API_ROLES["admin"] += " uploaded-references uploaded-reference"
SIGNED_IN |= {"doctor", "cached-features"}  # These are for a site admin.
ROLES["admin"] += " refit-run refitting run-changes"
API_ROLES["curator"] += " suspects"
API_ROLES["admin"] += " run-estimate refit-run run-changes"
# A curator may read these, and only an admin may send anything else to them.
CHANGED_BY_ADMINS = {"api-validations", "api-validation", "api-scoring-model"}
NEEDS = {route: {role} for role, routes in ROLES.items() for route in routes.split()}
NEEDS |= {f"api-{route}": {role} for role, own in API_ROLES.items() for route in own.split()}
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
