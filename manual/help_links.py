"""Which part of the manual explains each page of the site."""

from manual.pages import CONTENTS, address_of

# By the manual's page and anchor, the names of the routes that it explains. A route that takes a
# form is here too if the form comes back on a page with its errors.
EXPLAINS = {
    CONTENTS: "home dataset manual manual-page manual-search",
    "data": "imports exams",
    "data#privacy": "flagged-images",
    "imports#importing": "import",
    "imports#a-reports-versions": "exam",
    "imports#images": "sort-images set-aside",
    "imports#splitting-reports-again": "split-again",
    "imports#removing-a-patient": "removals",
    "pacs": "fetch",
    "cohorts": "cohorts cohort",
    "cohorts#criteria": "new-cohort edit-cohort",
    "cohorts#out-to-your-own-code": "export-cohort cohort-overlap",
    "tagging": "tagger",
    "tagging#saving-and-correcting": "sentences sentence",
    "tagging#progress": "tagging-progress set-overlap",
    "tagging#rules": "rules rule write-rule",
    "tagging#the-ontology": "ontology finding new-finding finding-fate import-ontology",
    "tagging#using-tags-elsewhere": "transfer-tags take-differences",
    "sources": "sources order-sources",
    "sources#the-language-model": "ask-language-model",
    "labels": "label-sets build-label-set",
    "labels#a-sets-page": "label-set describe-label-set positives compare-label-sets",
    "labels#missed-findings": "label-noise search",
    "label-checks": "label-checks label-check",
    "label-checks#reading": "next-report read-report settle-report",
    "label-checks#a-reference-from-a-table": "upload-answers",
    "label-checks#errors-and-independence": "label-errors",
    "training#launching": "runs",
    "training#metrics": "run run-finding",
    "training#refitting-when-labels-change": "refitting run-changes",
    "training#with-a-finished-run": "compare-runs suspects heat-maps score",
    "training#a-runs-files": "cached-features",
    "models": "models model edit-model upload-scores",
    "models#the-table": "score-import",
    "validation": "validations new-validation",
    "validation#uploading-a-reference": "uploaded-references",
    "validation#reading-the-report": "validation whole-validation validation-finding",
    "error-review": "error-review",
    "error-review#reviewing": "review-errors",
    "error-review#suspect-labels": "suspect-review review-suspects",
    "reading": "reading read",
    "studies": "studies",
    "studies#from-draft-to-results": "study assign-reader",
    "studies#designs": "new-study edit-study",
    "studies#cases": "question",
    "studies#after-closing": "adjudicate upload-reference",
    "studies#the-protocol": "amend-study",
    "study-results#planning": "plan plan-agreement",
    "study-results#endpoints": "study-results",
    "study-results#agreement": "agreement",
    "study-results#grades-from-elsewhere": "file-results",
    "deployment#accounts": "sign-in join password people datasets new-link change-roles",
    "deployment#the-audit-log": "audit",
    "deployment#jobs-and-workers": "jobs job",
    "sign-in": "provider-sign-in provider-return",
    "api#tokens": "tokens",
    "doctor": "doctor",
}
SECTION_OF = {route: section for section, routes in EXPLAINS.items() for route in routes.split()}


def help_address(route: str) -> str:
    page, _, anchor = SECTION_OF.get(route, CONTENTS).partition("#")
    return address_of(page, anchor)
