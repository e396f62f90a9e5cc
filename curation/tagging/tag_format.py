"""The file that carries tagging to another dataset or site: a head line, then a line per tag."""

import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from common.refusal import Refusal
from corpus.formats.limits import MAX_REPORT_CHARACTERS
from corpus.formats.text import Text
from curation.models import Rule
from curation.ontology.findings import MAX_FINDINGS
from curation.ontology.importing import Entry
from curation.ontology.ontology_files import TOO_NEW

FORMAT = 1
MAX_BYTES = 256 * 2**20
MAX_RULES = 10_000
NO_NULLS = r"^[^\x00]*$"


class Person(BaseModel):
    uid: uuid.UUID
    name: str = Field(max_length=150, pattern=NO_NULLS)
    is_simulated: bool = False


class RuleLine(BaseModel):
    """It names people and other rules by their places in the head's lists."""

    name: str = Field(max_length=120, pattern=NO_NULLS)
    pattern: str = Field(pattern=NO_NULLS)
    kind: str
    findings: dict[str, str]
    state: Rule.State
    origin: str = Field(max_length=200, pattern=NO_NULLS)
    replaces: int | None = Field(ge=0)
    decided_by: int | None = Field(ge=0)
    decided_at: AwareDatetime | None


class Head(BaseModel):
    readroom: Literal["tags"]
    format: int = Field(le=FORMAT)
    findings: list[Entry] = Field(min_length=1, max_length=MAX_FINDINGS)
    people: list[Person] = Field(max_length=10_000)
    rules: list[RuleLine] = Field(max_length=MAX_RULES)
    overlap_percent: int = Field(ge=0, le=100)
    tags: int


class TagLine(BaseModel):
    sentence: str = Field(min_length=1, max_length=MAX_REPORT_CHARACTERS, pattern=NO_NULLS)
    user: int = Field(ge=0)
    kind: str
    findings: dict[str, str]
    is_adjudication: bool
    key: uuid.UUID
    undoes: uuid.UUID | None
    accepted_suggestion: bool | None
    checks_rule: int | None = Field(ge=0)
    seconds: float | None = Field(allow_inf_nan=False)
    created_at: AwareDatetime
    attributes: dict[str, dict[str, str]] = {}


def read_tag_file(path: Path) -> tuple[Head, list[TagLine]]:
    text = Text(path)
    lines: Iterator[tuple[int, str]] = ((n, line) for n, line in enumerate(text, 1) if line.strip())
    number, first = next(lines, (1, ""))
    tags, size = [], 0
    try:
        head = Head.model_validate_json(first)
        for number, line in lines:  # noqa: B007
            if (size := size + len(line)) > MAX_BYTES:
                raise Refusal(f"{path.name} is over {MAX_BYTES // 2**20} MiB, the limit.")
            tags.append(TagLine.model_validate_json(line))
    except ValidationError as error:
        problem = error.errors()[0]
        if (problem["loc"], problem["type"]) == TOO_NEW:
            raise Refusal(f"{path.name} is from a later Readroom. Upgrade to import it.") from None
        where = " ".join(map(str, problem["loc"]))
        raise Refusal(
            f"{path.name} is not a tag file that this Readroom reads. "
            f"Line {number}: {where} {problem['msg']}."
        ) from None
    if len(tags) != head.tags:
        raise Refusal(f"{path.name} should hold {head.tags:,} tags, and has {len(tags):,}.")
    people = [tag.user for tag in tags] + [rule.decided_by for rule in head.rules]
    rules = [tag.checks_rule for tag in tags] + [rule.replaces for rule in head.rules]
    for places, listed in ((people, head.people), (rules, head.rules)):
        if any(place is not None and place >= len(listed) for place in places):
            raise Refusal(f"{path.name} refers to a person or a rule that it does not list.")
    return head, tags
