"""Which part of the manual explains each page of the site."""

from manual.pages import CONTENTS, address_of

# By the manual's page and anchor, the names of the routes that it explains.
EXPLAINS = {
    "validation": "validations new-validation",
    "validation#uploading-a-reference": "uploaded-references",
    "validation#reading-the-report": "validation whole-validation validation-finding",
    "models": "models model edit-model",
    "models#the-table": "score-import",
    "error-review": "error-review",
    "error-review#suspect-labels": "suspect-review",
    "deployment#accounts": "sign-in join password people datasets audit",
}
SECTION_OF = {route: section for section, routes in EXPLAINS.items() for route in routes.split()}


def help_address(route: str) -> str:
    page, _, anchor = SECTION_OF.get(route, CONTENTS).partition("#")
    return address_of(page, anchor)
