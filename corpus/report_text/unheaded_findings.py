"""Where findings begin that follow the history, comparison or technique in one paragraph."""

import re

from corpus.report_text.sections import Section, only_names_views

ABOUT_THE_REQUEST = re.compile(
    r"\b(?:concern|history|hx|suspicion|question|query|known|clinical(?:ly)?|rule out|r/o|eval\w*"
    r"|assess\w*|check|diagnosis|dx|fever|cough|pain|dyspno?ea|breath|s/p|post)\b|\?"
)
_VIEWS = r"(?:views?|radiographs?|films?|images?|x-?rays?)"
DESCRIBES_THE_IMAGE = re.compile(
    r"there (?:is|are|has been)\b"
    r"|(?:the |both )?(?:lungs?|lung volumes|heart|heart size|mediastinum|trachea"
    r"|(?:cardiac|cardiomediastinal|mediastinal)[a-z ]{0,20} (?:silhouettes?|contours?|size))"
    r" (?:is|are|appears?|remains?)\b"
    rf"|.{{0,80}}\b{_VIEWS}\b.{{0,60}}\b(?:shows?|demonstrates?|reveals?)\b"
)
EXAM_TITLE = re.compile(
    r"(?:(?:pa|ap|portable) )?"
    r"(?:chest (?:x-?ray|radiograph)|(?:x-?ray|radiograph) of the chest|cxr)"
)
ASKS_FOR_THE_EXAM = re.compile(r"\b(?:request\w*|order\w*|needed|please|for|to)\b")
ABOUT_ANOTHER_EXAM = re.compile(
    r"\b(?:prior|previous(?:ly)?|outside|earlier|comparisons?|compared|available|ago|dated|ct|mri?"
    r"|xxxx|showed|none)\b|___|\d{4}"
)
ABOUT_THE_TECHNIQUE = re.compile(
    rf"\b(?:{_VIEWS}|pa|ap|frontal|portable|upright|erect|supine|projections?|technique"
    r"|obtained|acquired|performed|submitted|taken|dose|kvp?|exposures?|limited|rotat\w+|for)\b"
)


def opens_findings(sentence: str, section: Section, is_first: bool, is_whole_report: bool) -> bool:
    """`sentence` is normalised, and `is_first` says whether it comes straight after the header.

    `is_whole_report` says that the report has no findings or impression elsewhere.
    """
    is_described = bool(DESCRIBES_THE_IMAGE.match(sentence))
    if is_described and section == Section.TECHNIQUE:
        return True
    if is_described and section == Section.COMPARISON:
        # "Prior films show an effusion" names the other exam at its start.
        return not ABOUT_ANOTHER_EXAM.search(sentence[:40])
    if section == Section.INDICATION and not is_first and _is_exam_title(sentence):
        return True
    if is_first or ABOUT_THE_REQUEST.search(sentence) or ABOUT_ANOTHER_EXAM.search(sentence):
        return False
    if section == Section.INDICATION and not is_whole_report:
        return is_described  # A history names findings too, so only a report's wording will do.
    return is_described or not ABOUT_THE_TECHNIQUE.search(sentence)


def _is_exam_title(sentence: str) -> bool:
    title = sentence.partition(":")[0]
    if ASKS_FOR_THE_EXAM.search(title) or ABOUT_ANOTHER_EXAM.search(title):
        return False
    return bool(EXAM_TITLE.match(title)) or only_names_views(title)
