"""Where findings begin that follow the history, comparison or technique in one paragraph."""

import re

from corpus.report_text.sections import Section

_VIEWS = r"(?:views?|radiographs?|films?|images?|x-?rays?)"
DESCRIBES_THE_IMAGE = re.compile(
    r"there (?:is|are|has been)\b(?!.*\b(?:concern|history|suspicion|question|known)\b)"
    r"|(?:the |both )?(?:lungs?|lung volumes|heart|heart size|mediastinum|trachea"
    r"|(?:cardiac|cardiomediastinal|mediastinal)[a-z ]{0,20} (?:silhouettes?|contours?|size))"
    r" (?:is|are|appears?|remains?)\b"
    rf"|.{{0,80}}\b{_VIEWS}\b.{{0,60}}\b(?:shows?|demonstrates?|reveals?)\b"
)
ABOUT_ANOTHER_EXAM = re.compile(
    r"\b(?:prior|previous(?:ly)?|outside|earlier|comparisons?|compared|available|ago|dated|ct|mri?"
    r"|xxxx|showed|none)\b|___|\d{4}"
)
ABOUT_THE_TECHNIQUE = re.compile(
    rf"\b(?:{_VIEWS}|pa|ap|frontal|lateral|portable|upright|erect|supine|projections?|technique"
    r"|obtained|acquired|performed|submitted|taken|dose|kvp?|exposures?|limited|rotat\w+|for)\b"
)


def opens_findings(sentence: str, section: Section, is_first: bool) -> bool:
    """`sentence` is normalised, and `is_first` says whether it comes straight after the header."""
    if section == Section.INDICATION:
        # A history names findings too, so only the wording of a report will do.
        is_described = not is_first and bool(DESCRIBES_THE_IMAGE.match(sentence))
        return is_described and not ABOUT_ANOTHER_EXAM.search(sentence)
    if DESCRIBES_THE_IMAGE.match(sentence):
        # "Prior films show an effusion" names the other exam at its start.
        return section == Section.TECHNIQUE or not ABOUT_ANOTHER_EXAM.search(sentence[:40])
    return not (
        is_first or ABOUT_ANOTHER_EXAM.search(sentence) or ABOUT_THE_TECHNIQUE.search(sentence)
    )
