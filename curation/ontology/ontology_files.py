"""An ontology as one TOML file: shipped, exported or imported."""

import tomllib
from importlib import resources

import tomli_w
from pydantic import BaseModel, Field, ValidationError

from accounts.models import Dataset, User
from common.refusal import Refusal
from curation.ontology.findings import DESCRIBING, MAX_FINDINGS
from curation.ontology.importing import Entry, import_entries

FORMAT = 1
TOO_NEW = (("format",), "less_than_equal")  # as pydantic reports it
MAX_BYTES = 2 * 2**20
SHIPPED = {
    "textray": "TextRay's 40 findings",
    "chestx-ray14": "ChestX-ray14's 14 findings",
    "modern": "A modern list of 40 findings",
}


class OntologyFile(BaseModel):
    format: int = Field(default=FORMAT, le=FORMAT)
    findings: list[Entry] = Field(min_length=1, max_length=MAX_FINDINGS)


def shipped_ontology(name: str) -> bytes:
    return (resources.files("curation.ontology") / "shipped" / f"{name}.toml").read_bytes()


def entries_of(dataset: Dataset) -> list[Entry]:
    return [
        Entry(
            key=finding.key,
            merged_into=finding.merged_into.key if finding.merged_into else "",
            retired=finding.is_retired,
            **{field: getattr(finding, field) for field in DESCRIBING},
        )
        for finding in dataset.findings.select_related("merged_into")
    ]


def export_ontology(dataset: Dataset) -> str:
    entries = [entry.model_dump(exclude_defaults=True) for entry in entries_of(dataset)]
    return tomli_w.dumps({"format": FORMAT, "findings": entries}, multiline_strings=True)


def import_ontology(
    dataset: Dataset, content: bytes, by: User | None, replace: bool = False
) -> int:
    """Add the findings that the dataset lacks. `replace` retires those that the file lacks."""
    entries = read_ontology(content)
    return len(import_entries(dataset, entries, by, retire_others=replace).findings)


def read_ontology(content: bytes) -> list[Entry]:
    if len(content) > MAX_BYTES:
        raise Refusal(f"The file is over {MAX_BYTES // 2**20} MiB, the limit.")
    try:
        return OntologyFile.model_validate(tomllib.loads(content.decode("utf-8-sig"))).findings
    except UnicodeDecodeError:
        raise Refusal("The file is not UTF-8, which TOML requires. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"The file is not valid TOML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        if (first["loc"], first["type"]) == TOO_NEW:
            raise Refusal(
                "This list of findings is from a later Readroom. Upgrade to import it."
            ) from None
        where = " ".join(str(p + 1 if isinstance(p, int) else p) for p in first["loc"])
        raise Refusal(f"The file is not a list of findings. {where}: {first['msg']}.") from None
