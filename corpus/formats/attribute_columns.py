"""The further columns of a table that are kept as attributes of its exams, such as site or ward.

Unless someone names it, a column is kept only if nothing suggests an identifier, free text or an
answer key. The judgement goes by its name and by the table's first rows.
"""

import functools
import itertools
import re
from collections.abc import Sequence

from common.refusal import Refusal
from corpus.formats import cells
from corpus.formats.checks import printable
from corpus.formats.exam_columns import IMAGE_FIELDS, SPELLINGS
from corpus.formats.grids import UNREADABLE_CELLS
from corpus.formats.label_columns import LabelColumns
from corpus.formats.limits import MAX_ATTRIBUTE_CHARACTERS, MAX_ATTRIBUTES
from corpus.formats.records import ReadOptions
from corpus.formats.tables import Row, Table, squash

ROWS_SURVEYED = 2000
MOST_CATEGORIES = 100
EXAMS_A_PATIENT = 4
LONGEST_NAME = 60
LONGEST_VALUE, MOST_WORDS = 60, 8  # in a column that no one has named

PERSONAL = "its name suggests something that identifies a person"
NUMBERING = "it seems to identify a patient, an exam or a file"
DIAGNOSES = "its name suggests findings or diagnoses, which could be an answer key"
FREE_TEXT = "it seems to hold free text"
DATES = "it seems to hold dates or times"
ANOTHER_FIELD = "it is named like a field that has another column, or none"
TOO_MANY = f"an import keeps at most {MAX_ATTRIBUTES} attributes"
EMPTY = "it is empty in the first rows"

# Each is sought in the name's words, in lower case and with single spaces between them.
NAME_RULES = {
    PERSONAL: re.compile(
        r"birth|geburt|phone|telefon|mail|addr|adress|street|post ?code|postal|surname|nachname"
        r"|vorname|physician|doctor|radiologist|radiographer|technologist|technician|clinician"
        r"|provider|consultant|attending|resident|nurse|operator|author|guarantor|employer|passport"
        r"|\b(dob|yob|born|ssn|nhs|mrn|zip|zipcode|city|town|tel|fax|mobile number|initials|kin"
        r"|contact|user|username|tech|reader|bed|by|nom|prenom|(patient|pat|pt) name)\b"
    ),
    DIAGNOSES: re.compile(
        r"diagnos|finding|impression"
        r"|\b(mesh|problems?|labels?|icd\d*|dx|truth|(ab)?normal|answers?|tags?)\b"
    ),
    FREE_TEXT: re.compile(r"\b(notes?|comments?|remarks?|text|history|narrative)\b"),
    DATES: re.compile(r"\b(date|datetime|time|timestamp|dttm|dt)\b"),
}
NUMBERING_NAME = re.compile(
    r"\b(id|uid|uuid|key|name|number|num|nbr|no|nr|index|unnamed|row|account|csn|path|file|url)\b"
)
SETTING_NAME = re.compile(
    r"\b(site|hospital|institution|facility|cent(er|re)|campus|clinic|department|dept|ward|unit"
    r"|location|room|scanner|device|machine|manufacturer|vendor|model|station|detector|modality"
    r"|protocol|procedure|class|setting|priority|race|ethnicity|language|insurance)\b"
)
FIELD_NAMES = {squash(name) for field, names in SPELLINGS.items() for name in (field, *names)}
MEASUREMENT = re.compile(r"[+-]?\d{1,4}([.,]\d+)?")
DATE = re.compile(r"\d{1,4}[./-](\d{1,2}|[a-zA-Z]{3})[./-]\d{2,4}\b|\b\d\d?:\d\d\b")
# A long number, an e-mail or web address, a file, or a name as DICOM and HL7 write it.
TELLING = re.compile(
    r"(?<![\d.,])\d{6}|\d{3}[ -]\d{2,4}[ -]\d{4}|\w@\w|://|[^\W\d]\^[^\W\d]"
    r"|\.(?i:dcm|png|jpe?g|txt)$"
)
NOT_VALUES = (cells.BLANKS - {"none"}) | {each.lower() for each in cells.FORMULA_ERRORS}


def attribute_name(column: str) -> str:
    """So that "Patient Class" in one table and "PatientClass" in another are one attribute."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", column)
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))[:LONGEST_NAME]


def attribute_value(cell: str) -> str:
    """Empty if it says nothing. "70.0" is how some programs write 70."""
    if cell in UNREADABLE_CELLS:
        return ""
    value = " ".join(printable(cell[:1000]).split())
    if value.lower() in NOT_VALUES:
        return ""
    if MEASUREMENT.fullmatch(value):
        value = value.removesuffix(".0")
    return value[:MAX_ATTRIBUTE_CHARACTERS]


class AttributeColumns:
    def __init__(self, table: Table, options: ReadOptions, labels: LabelColumns) -> None:
        taken = {*table.columns.values(), *labels.indices.values()}
        free = [i for i, name in enumerate(table.header) if i not in taken and squash(name)]
        doubts = _doubts(table, free, labels)
        self.are_named = options.attribute_columns is not None
        if options.attribute_columns is None:
            indices = [index for index in free if index not in doubts]
            doubts.update(dict.fromkeys(indices[MAX_ATTRIBUTES:], TOO_MANY))
            del indices[MAX_ATTRIBUTES:]
        else:
            indices = _named(table, free, options.attribute_columns)
        self.columns = [table.header[index] for index in indices]
        self.left_out = {table.header[i]: why for i, why in doubts.items() if i not in indices}
        if not table.columns.keys() & IMAGE_FIELDS:  # Otherwise each image keeps its view.
            indices += [table.columns[f] for f in ("view", "projection") if f in table.columns]
        self._indices = indices
        self._names = [attribute_name(table.header[index]) for index in indices]
        self._insisted_on = {attribute_name(table.header[i]) for i in indices if i in doubts}
        # Millions of rows have a few different combinations.
        self._attributes_in = functools.lru_cache(10_000)(self._read)

    def read(self, row: Row) -> dict[str, str]:
        """Rows that are alike share one dict."""
        return self._attributes_in(*[row.in_order[index] for index in self._indices])

    def _read(self, *row: str) -> dict[str, str]:
        # In a harmless column, one value may still be unlike the rest.
        return {
            name: value
            for name, value in zip(self._names, map(attribute_value, row), strict=True)
            if value and (name in self._insisted_on or not _is_out_of_place(value))
        }


def _doubts(table: Table, free: list[int], labels: LabelColumns) -> dict[int, str]:
    """By column, why it should not be kept unasked."""
    rows = list(itertools.islice(table, ROWS_SURVEYED)) if free else []
    owners = [row.cells["patient_id"] or row.cells["exam_id"] or row.line for row in rows]
    doubts = {}
    for index in free:
        column = table.header[index]
        values = [attribute_value(row.in_order[index]) for row in rows]
        patients = len({owner for owner, value in zip(owners, values, strict=True) if value})
        if "patient_id" not in table.columns:  # This may be that column, under an unknown name.
            patients //= EXAMS_A_PATIENT
        if column in labels.doubted:
            doubts[index] = DIAGNOSES
        elif cause := _why_not_kept(column, [value for value in values if value], patients):
            doubts[index] = cause
    return doubts


def _named(table: Table, free: list[int], names: Sequence[str]) -> list[int]:
    wanted = {squash(name) for name in names} - {""}
    indices = [index for index in free if squash(table.header[index]) in wanted]
    for field, index in table.columns.items():
        if squash(table.header[index]) in wanted:
            raise Refusal(
                f"The column {table.header[index]!r} is read as the field {field}. To keep it as "
                f"an attribute instead, ignore that field (--column {field}=)."
            )
    if len(indices) > MAX_ATTRIBUTES:
        raise Refusal(f"An import keeps at most {MAX_ATTRIBUTES} attributes. Choose fewer.")
    return indices


def _why_not_kept(column: str, values: list[str], patients: int) -> str:
    """`values` are those that are not empty, and `patients` counts who has one."""
    if squash(column) in FIELD_NAMES:
        return ANOTHER_FIELD
    words = attribute_name(column).replace("_", " ")
    for cause, rule in NAME_RULES.items():
        if rule.search(words):
            return cause
    is_setting = bool(SETTING_NAME.search(words))
    is_numbering = bool(NUMBERING_NAME.search(words))
    if is_numbering and not is_setting:
        return NUMBERING
    if not values:
        return "" if is_setting and not is_numbering else EMPTY

    few = len(values) // 20  # A slip does not cost the column.
    for cause, test in ((FREE_TEXT, _is_long), (DATES, DATE.search), (NUMBERING, TELLING.search)):
        if sum(1 for value in values if test(value)) > few:
            return cause
    if is_setting and not is_numbering:  # A "hospital id" or "unit number" may be the patient's.
        return ""
    different = set(values)
    if len(different) <= min(patients / 2, MOST_CATEGORIES):
        return ""
    if is_numbering or not all(map(MEASUREMENT.fullmatch, different)):
        return NUMBERING
    counts_patients = all(map(str.isdecimal, different)) and len(different) > patients / 2
    return NUMBERING if counts_patients else ""


def _is_long(value: str) -> bool:
    return len(value) > LONGEST_VALUE or value.count(" ") >= MOST_WORDS


@functools.lru_cache(50_000)
def _is_out_of_place(value: str) -> bool:
    return _is_long(value) or bool(DATE.search(value) or TELLING.search(value))
