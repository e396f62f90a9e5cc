"""An ontology as one TOML file: shipped, exported or imported."""

import tomllib
from importlib import resources

import tomli_w
from django.db import transaction
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from accounts.models import Dataset, User
from common.refusal import Refusal
from curation.models import Finding
from curation.ontology.findings import MAX_FINDINGS, save_finding

FORMAT = 1
TOO_NEW = (("format",), "less_than_equal")  # as pydantic reports it
MAX_BYTES = 2 * 2**20
SHIPPED = {"textray": "TextRay's 40 findings", "chestx-ray14": "ChestX-ray14's 14 findings"}
DESCRIBING = ("name", "group", "definition", "abbreviations", "terms")


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    key: str = ""
    name: str = Field(min_length=1, max_length=80)
    group: str = Field(default="", max_length=80)
    definition: str = Field(default="", max_length=500)
    abbreviations: str = Field(default="", max_length=200)
    terms: str = ""
    merged_into: str = ""
    retired: bool = False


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
    return len(import_entries(dataset, _parse(content), by, replace))


@transaction.atomic
def import_entries(
    dataset: Dataset, entries: list[Entry], by: User | None, replace: bool
) -> dict[str, Finding]:
    """Add findings and update those that exist. `replace` retires all others.

    Returns the findings by the keys that the entries have.
    """
    existing = list(dataset.findings.all())
    imported: dict[str, Finding] = {}
    for entry in entries:
        same_key = (old for old in existing if old.key == entry.key)
        same_name = (old for old in existing if old.name.casefold() == entry.name.casefold())
        finding = next(same_key, None) or next(same_name, Finding(dataset=dataset, key=entry.key))
        for field in DESCRIBING:
            if field in entry.model_fields_set:
                setattr(finding, field, getattr(entry, field))
        finding.merged_into, finding.is_retired = None, entry.retired
        save_finding(finding, by)
        imported[entry.key or entry.name] = finding
    for entry in (entry for entry in entries if entry.merged_into):
        finding, into = imported[entry.key or entry.name], imported.get(entry.merged_into)
        successor = into
        while successor and successor != finding:
            successor = successor.merged_into
        if into is None or successor == finding:
            raise Refusal(f"{entry.name!r} is merged into itself, or into a key the file lacks.")
        finding.merged_into = into
        finding.save()
    if replace:
        others = dataset.findings.exclude(pk__in=[finding.pk for finding in imported.values()])
        others.filter(merged_into=None).update(is_retired=True)
    if not dataset.findings.filter(merged_into=None, is_retired=False).exists():
        raise Refusal("An ontology needs at least one finding that is not retired.")
    return imported


def _parse(content: bytes) -> list[Entry]:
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
            raise Refusal("This ontology is from a later Readroom. Upgrade to import it.") from None
        where = " ".join(str(p + 1 if isinstance(p, int) else p) for p in first["loc"])
        raise Refusal(f"The file is not an ontology. {where}: {first['msg']}.") from None
