"""Whether a DICOM header describes a chest."""

import enum
import re
import unicodedata
from typing import NamedTuple

import pydicom

from corpus.formats.dicom_values import items_of, text_of


class Region(enum.Enum):
    CHEST = enum.auto()
    ELSEWHERE = enum.auto()
    UNSTATED = enum.auto()
    DOUBTFUL = enum.auto()  # the header contradicts itself, or names a part that is not known here


class StatedRegion(NamedTuple):
    region: Region
    cause: str = ""  # for ELSEWHERE. It never quotes free text, which may name the patient.


def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])")


# English, German, French, Spanish, Portuguese, Italian, Dutch and Polish, without accents.
CHEST = re.compile(
    r"chest|thora[xck]|tora[xc]|cxr|heart|pulmo|polmon|poumon|pecho|klatk|(?<![a-z])(?:lung|pluc)"
    r"|胸部|흉부|грудн\w+ клет"
)
OTHER_PARTS = {
    "spine": r"\w*spine|spinal|[bhl]ws|\w*wirbelsaule|rachis|rachide|col[ou]n+a|columna|colonne"
    r"|\w*wervelkolom|[ctl]wk|kregoslup\w*|lumbar|cervical|sacrum|coccyx|scoliosis",
    "knee": r"knees?|knie\w*|genoux?|rodillas?|joelhos?|ginocchio|kolan\w+|patella",
    "hip": r"hips?|hipjoint|hufte?|huftgelenk|hanche|cadera|quadril|anca|heup|biodr\w+",
    "pelvis": r"pelvis|becken\w*|bassin|bacia|bacino|bekken|miednic\w+|sijoint",
    "abdomen": r"abdomen\w*|abdome|abdominal|abd|addome|kub|buik\w*|brzuch\w*",
    "shoulder": r"shoulders?|schulter\w*|epaule|hombro|ombro|spalla|schouder|clavicle|scapula",
    "arm": r"humerus|forearm|upper ?arm|oberarm|unterarm|elbows?|ell(?:en)?bogen|coude|codo"
    r"|cotovelo|gomito|elleboog",
    "hand": r"hands?|wrists?|fingers?|thumb|handgelenk|poignet|mano|muneca|punho|polso|pols",
    "leg": r"legs?|femur|thigh|tibia|fibula|oberschenkel|unterschenkel|jambe|pierna|perna|gamba",
    "foot": r"foot|feet|ankles?|toes?|calcaneus|fuss|sprunggelenk|osg|pied|cheville|pie|tobillo"
    r"|tornozelo|piede|caviglia|voet|enkel",
    "limb": r"\w*extrem[ie]t\w+|limb",
    "head": r"skull|head|sinus(?:es)?|mandible|jaw|orbits?|schadel|craneo|cranio|schedel",
    "neck": r"neck|cuello",
    "breast": r"breasts?|mamm[ao]\w*",
}
OTHER_PATTERNS = {part: _whole_words(words) for part, words in OTHER_PARTS.items()}
# These say how the patient stood or what was done about the dose, and name no body part.
POSTURE = re.compile(r"hands? (?:on|over|above) \w+|head (?:up|of bed)|\w+ shield\w*")
NO_PART = _whole_words(r"unknown|unspecified|undefined|none|other|default|portable|n/?a")
# SNOMED CT and RT codes of DICOM's context group 4031, for files that omit the meaning.
REGION_CODES = {
    "chest": "51185008 816094009 416550000 39607008 T-D3000 R-FAB55 T-28000",
    "spine": "421060004 122494005 122495006 122496007 T-11501 T-11502 T-11503",
    "knee": "72696002 64234005 T-D9200",
    "hip": "29836001 24136001 T-15710",
    "pelvis": "816092008 12921003 T-D6000",
    "abdomen": "818981001 818982008 113345001 T-D4000",
    "shoulder": "16982005 51299004 79601000 T-D2220",
    "forearm": "14975008 16953009 85050009 40983000 T-D8500 T-15430 T-12410",
    "hand": "85562004 74670003 7569003 76505004 T-D8700 T-15460",
    "leg": "30021000 71341001 68367000 T-D9400 T-12710",
    "foot": "56459004 70258002 29707007 80144004 T-D9700 T-15750",
    "limb": "66019005 61685007 53120007 T-D0300",
    "head": "69536005 89546000 T-D1100 T-11100",
    "neck": "45048000 T-D1600",
    "breast": "76752008 T-04000",
}
CODE_MEANINGS = {code: part for part, codes in REGION_CODES.items() for code in codes.split()}
DESCRIPTIONS = ("SeriesDescription", "ProtocolName", "AcquisitionDeviceProcessingDescription")


def region_of(header: pydicom.Dataset) -> StatedRegion:
    body_part = text_of(header, "BodyPartExamined")
    statements = [("body part", body_part)]
    for code in items_of(header, "AnatomicRegionSequence"):
        meaning = CODE_MEANINGS.get(text_of(code, "CodeValue")) or text_of(code, "CodeMeaning")
        statements.append(("anatomic region", meaning))
    statements += [("description", text_of(header, keyword)) for keyword in DESCRIPTIONS]
    named = [(field, part) for field, text in statements if (part := _part_in(text))]
    # A study may cover several parts, so it counts only when the image itself names none.
    if not named and (part := _part_in(text_of(header, "StudyDescription"))):
        named = [("study description", part)]

    elsewhere = [(field, part) for field, part in named if part != "chest"]
    if elsewhere and len(elsewhere) == len(named):
        field, part = elsewhere[0]
        return StatedRegion(Region.ELSEWHERE, f"not a chest: its {field} says {part}")
    if elsewhere:
        return StatedRegion(Region.DOUBTFUL)
    if named and named[0][0] != "study description":
        return StatedRegion(Region.CHEST)
    if body_part and not NO_PART.search(body_part.lower()):
        return StatedRegion(Region.DOUBTFUL)
    return StatedRegion(Region.CHEST if named else Region.UNSTATED)


def _part_in(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ł", "l"))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    plain = POSTURE.sub(" ", unicodedata.normalize("NFC", plain).replace("_", " "))
    other = next((part for part, words in OTHER_PATTERNS.items() if words.search(plain)), "")
    if other == "spine":
        # "Thoracic spine" and "columna toracica" name no chest.
        plain = re.sub(r"th?ora[ck][aio]\w*", "", plain)
    return "chest" if CHEST.search(plain) else other
