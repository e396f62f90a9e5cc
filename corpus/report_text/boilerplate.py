"""Signatures, letterheads and notices: sentences of a report that say nothing of the image."""

import re

ACT = (
    r"(?:signed|dictated|transcribed|typed|requested|ordered|referred|reported|approved|verified"
    r"|authori[sz]ed|authenticated|interpreted|read|reviewed|finali[sz]ed)"
)
DEGREE = r"(?:m\.?d|d\.o|mbbs|mb ?chb|frcr|frcpc|ph\.?d)"
# Each is matched from the start of a normalised sentence.
NOTICES = (
    rf"(?:report )?(?:(?:electronically|digitally|e-) ?)?(?:{ACT} and )?{ACT}"
    r"(?: electronically| off)?(?: by\b|:| (?:on|at) (?:xxxx|\d)|$)",
    r"(?:this|the) (?:document|report|study|exam|examination) (?:has been|was) "
    rf"(?:electronically |personally )?(?:{ACT}|generated|created|produced) "
    r"(?:by|using|with|and)\b",
    r"this (?:document|report) (?:has been|was|is) electronically signed",
    r"(?:i|we),? (?:[\w .]{0,40}, )?(?:have )?(?:personally )?(?:reviewed|agree with|attest)\b",
    r"(?:these |the )?(?:critical )?(?:findings|results) (?:were |have been )?"
    r"(?:discussed with|communicated to|called to|telephoned to|relayed to)\b",
    r"(?:attending|resident|reporting|referring|ordering|consultant)?"
    r" ?(?:radiologist|physician|provider|technologist|transcriptionist|signature)(?::|$)",
    r"(?:patient(?: name| id)?|name|mrn|dob|date of birth|accession(?: number| no)?|acc|phone|fax"
    r"|(?:exam |study |report )?date|workstation(?: id)?) ?[:#] ?(?:xxxx|\S*\d)",
    r"patient name:|thank you\b|page \d+ of \d+$|confidential(?:ity notice|:|$)",
    r"(?:final|preliminary|original|end of(?: the)?) (?:report|addendum)\W*$",
    r"(?:final|original)$",  # what is left when "REPORT:" is taken as a header
    r"(?:please )?see (?:the )?(?:above|below|notes?|attach(?:ed|ment)(?: pdf| report)?)\W*$",
    # CheXpert Plus ends each report with these.
    r"\d ?- ?(?:abnormal|no significant abnormality|possibl[ey] significant)\b|accession number:",
    r"this report has been anonymi[sz]ed|all dates are offset from the actual dates",
    r"(?:please (?:call|contact)|if (?:you have|there are) (?:any )?questions)\b",
    rf"(?:[\w'-]+,? ){{0,3}}{DEGREE}\.?(?: on xxxx.*| xxxx.*)?$",
)
NOTICE = re.compile(r"[\W_]*(?:" + "|".join(NOTICES) + ")")
# As in "I agree with the report, but there is also a rib fracture".
FINDING_AFTER_NOTICE = re.compile(r"\b(?:but|however|except|in addition|there (?:is|are) also)\b")


def is_boilerplate(normalised: str) -> bool:
    return bool(NOTICE.match(normalised)) and not FINDING_AFTER_NOTICE.search(normalised)
