"""The exams in a file of ORU^R01 messages: their ids, patients and reports."""

import dataclasses
import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass

import hl7

from common.refusal import Refusal
from corpus.formats import cells
from corpus.formats.attribute_columns import attribute_value
from corpus.formats.hl7.framing import frames_in
from corpus.formats.hl7.reports import is_cancelled, result_of
from corpus.formats.hl7.segments import Segment, parse_segments
from corpus.formats.limits import MAX_MESSAGE_ORDERS
from corpus.formats.records import WITHOUT_TEXT, ExamRecord, File, ReadOptions, Records, Rejected

PLACE = re.compile(r"([A-Z][A-Z0-9]{2})[-.](\d{1,2})")
ORDER_MESSAGES = ("ORM", "OMG", "OMI")
# The fields that name a person, and in each the components that hold the name.
NAMES = {
    "PID": ((5, 6, 9), slice(0, 3)),
    "NK1": ((2,), slice(0, 3)),
    "PV1": ((7, 8, 9, 17), slice(1, 4)),
    "ORC": ((10, 11, 12), slice(1, 4)),
    "OBR": ((16, 28, 32, 33, 34, 35), slice(1, 4)),
    "OBX": ((16,), slice(1, 4)),
}
IDENTIFIERS = {"PID": (2, 3, 4, 11, 13, 14, 18, 19), "PV1": (19,), "OBR": (2, 3, 18)}
PATIENT_CLASSES = {"E": "emergency", "I": "inpatient", "O": "outpatient", "U": ""}


@dataclass
class Order:
    shared: list[Segment]  # the message's header, and the patient's segments
    own: list[Segment]

    def find(self, name: str) -> Segment | None:
        return next((each for each in (*self.own, *self.shared) if each.name == name), None)

    def value(self, *places: str) -> str:
        """The first of some places, such as "OBR-3", that is not empty."""
        for place in filter(None, map(PLACE.fullmatch, places)):
            if (segment := self.find(place[1])) and (value := segment.value(int(place[2]))):
                return value
        return ""


def read_hl7_file(file: File, options: ReadOptions) -> Records:
    for number, frame in enumerate(frames_in(file, options.encoding), 1):
        item = f"{file.name}, message {number}"
        try:
            orders = _orders_in(parse_segments(*frame.decode(options.encoding)))
        except Refusal as cause:
            yield Rejected(item, str(cause))
        else:
            yield from _records_of(item, orders, options)


def _orders_in(segments: list[Segment]) -> list[Order]:
    header = segments[0]
    orders: list[Order] = []
    shared = current = [header]
    for segment in segments[1:]:
        if segment.name == "DSC" and segment.value(1):
            raise Refusal("the message goes on in another (DSC), and such parts are not joined")
        if segment.name == "PID":
            shared = current = [header]
        elif segment.name in ("ORC", "OBR"):
            follows_its_control = segment.name == "OBR" and current is not shared
            if not follows_its_control or any(each.name == "OBR" for each in current):
                current = []
                orders.append(Order(shared, current))
        current.append(segment)

    kind = header.parts(9)[:2]
    if kind[0].upper() in ORDER_MESSAGES:
        orders = [order for order in orders if is_cancelled(order.own)]
        if orders:
            return orders
    if "^".join(kind).upper() not in ("ORU^R01", "ORU^", "ORU", "ORU_R01"):
        raise Refusal(f"the message is {'^'.join(kind)[:20]}, not ORU^R01")
    if not orders:
        raise Refusal("the message has no OBR segment")
    if len(orders) > MAX_MESSAGE_ORDERS:
        raise Refusal(f"the message has over {MAX_MESSAGE_ORDERS} orders, the limit")
    return orders


def _records_of(item: str, orders: list[Order], options: ReadOptions) -> Records:
    """Orders with one exam id and one status are parts of one report."""
    exams: dict[tuple[str, str, str], ExamRecord] = {}
    for number, order in enumerate(orders, 1):
        place = f"{item}, order {number}" if len(orders) > 1 else item
        try:
            result = result_of(order.own)
        except Refusal as cause:
            yield Rejected(place, str(cause))
            continue
        yield from (Rejected(place, f"{cause}. The rest was read") for cause in result.unread)
        exam = _exam_of(place, order, options)
        for status, text in result.versions:
            part = dataclasses.replace(exam, status=status, report=text)
            whole = exams.setdefault((exam.exam_id, exam.patient_id, status), part)
            if text not in whole.report:
                whole.report += f"\n\n{text}"
                whole.names = whole.names + exam.names
                whole.identifiers = whole.identifiers + exam.identifiers
    # A cancelled duplicate of an order does not withdraw the report beside it.
    reported = {exam.exam_id for exam in exams.values() if exam.report}
    for exam in exams.values():
        if exam.status not in WITHOUT_TEXT or exam.exam_id not in reported:
            yield exam


def _exam_of(item: str, order: Order, options: ReadOptions) -> ExamRecord:
    uid = cells.read_uid(order.value("ZDS-1", "IPC-3"))
    date = cells.compact_date(order.value("OBR-7", "OBR-6", "OBR-22"))
    exam_place = options.columns.get("exam_id", "").upper()
    patient_place = options.columns.get("patient_id", "").upper()
    segments = order.shared + order.own
    return ExamRecord(
        item,
        order.value(exam_place, "OBR-3", "OBR-18", "OBR-2") or uid or order.value("ORC-3", "ORC-2"),
        order.value(patient_place) or _record_number(order) or order.value("PID-3", "PID-2"),
        age=cells.age_on(date, cells.compact_date(order.value("PID-7"))),
        sex=cells.SEXES.get(order.value("PID-8").lower(), ""),
        date=date,
        study_uid=uid,
        accession=order.value("IPC-1"),
        attributes=_attributes_of(order),
        may_repeat=True,
        issued=_moment(order.value("OBR-22")) or _moment(order.value("MSH-7")),
        names=list(dict.fromkeys(_names_in(segments))),
        identifiers=[
            parts[0]
            for segment in segments
            for number in IDENTIFIERS.get(segment.name, ())
            for parts in segment.repeats(number)
        ],
    )


def _attributes_of(order: Order) -> dict[str, str]:
    """Of the patient's location only the ward, and not the room or the bed."""
    patient_class = order.value("PV1-2")
    values = {
        "site": order.value("MSH-4"),
        "ward": order.value("PV1-3"),
        "patient_class": PATIENT_CLASSES.get(patient_class.upper(), patient_class),
    }
    return {name: value for name, text in values.items() if (value := attribute_value(text))}


def _record_number(order: Order) -> str:
    patient = order.find("PID")
    numbers = patient.repeats(3) if patient else []
    return next((parts[0] for parts in numbers if parts[4:5] == ["MR"]), "")


def _names_in(segments: list[Segment]) -> Iterator[str]:
    for segment in segments:
        if segment.name in NAMES:
            numbers, components = NAMES[segment.name]
            for number in numbers:
                yield from (" ".join(parts[components]) for parts in segment.repeats(number))


def _moment(text: str) -> datetime.datetime | None:
    """Without an offset it is taken as UTC: it only orders one sender's messages."""
    try:
        moment = hl7.parse_datetime(text) if text[:8].isdigit() else None
        if moment is None:
            return None
        return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).astimezone(datetime.UTC)
    except (ValueError, OverflowError):
        return None
