import functools
import operator

import pytest

from curation.language.decisions import Decision
from curation.language.rule_matching import RuleMatcher
from curation.rules.proposals import SHIPPED
from tests.pure.curation.language.reading import findings_of, read
from tests.pure.curation.language.sentences import ABNORMAL, FOREIGN, NORMAL

NEGATIVE = Decision("negative", {})
NEUTRAL = Decision("neutral", {})
EFFUSION = Decision("positive", {"pleural effusion": "present"})
# As a site that ran 0.1.0 has them stored.
RULES_OF_FIRST_RELEASE = [
    ("no, not, without, negative, free of, resolved, removed", NEGATIVE),
    (
        "normal, normally, unremarkable, clear, intact, midline, sharp, maintained, preserved\n"
        "well expanded|aerated|inflated",
        NEGATIVE,
    ),
    ("stable, unchanged, similar", NEUTRAL),
    (
        "comparison, compared, view, image, radiograph, film, examination, exam, study, "
        "technique, portable, obtained, submitted, recommend, recommended, recommendation, "
        "advised, suggested, consider, follow up, followup, correlate, correlation, discussed, "
        "notified, communicated, telephone, dictated, signed, thank, year old, ct, limited, "
        "rotated, rotation, please, report, evaluation, low|lower|decreased|diminished|reduced "
        "lung|, hypoinflated, hypoinflation, hypoventilation, hypoventilatory, underinflated, "
        "inspiration, inspiratory, expiratory, crowding, artifact, nipple shadow|ring|piercing, "
        "skin fold, fat pad, obese ",
        NEUTRAL,
    ),
    (r"/^(chest|abdomen|ribs|xxxx|[\W\d])+$/", NEUTRAL),
]
RULES_OF_TODAY = [(pattern, Decision(kind, {})) for _, kind, pattern in SHIPPED]
RULES_OF_A_SITE = [("within normal limits, lungs are clear, is clear, /intact/", NEGATIVE)]


def decided(rules, texts):
    """The sentences in which the rules settle every concern between them."""
    matcher = RuleMatcher({str(number): rule for number, rule in enumerate(rules)})

    def is_decided(text):
        matches = list(matcher.matches(read(text)))
        settled = functools.reduce(operator.or_, (match.settles for match in matches), 0)
        return bool(matches) and settled == matches[0].concerns

    return [text for text in texts if is_decided(text)]


@pytest.mark.parametrize("rules", [RULES_OF_FIRST_RELEASE, RULES_OF_TODAY, RULES_OF_A_SITE])
def test_general_rules_decide_no_abnormal_or_foreign_sentence(rules):
    assert decided(rules, ABNORMAL + FOREIGN) == []


def test_the_shipped_rules_decide_normal_sentences():
    without_numbers = [text for text in NORMAL if "CTR" not in text]
    assert decided(RULES_OF_TODAY, without_numbers) == without_numbers


def test_the_rules_made_from_the_lexicon_leave_other_languages_alone():
    rules = [
        (finding["terms"], Decision("positive", {finding["name"]: "present"}))
        for finding in findings_of("textray")
    ]
    assert decided(rules + RULES_OF_TODAY, FOREIGN) == []


def test_a_site_writes_rules_in_its_own_language():
    texts = ["Derrame pleural derecho", "Sin derrame pleural", "Cardiomegalia sin derrame pleural"]
    assert decided([("derrame pleural", EFFUSION)], texts) == ["Derrame pleural derecho"]
    assert decided([("sin derrame", NEGATIVE)], texts) == ["Sin derrame pleural"]


def test_a_neutral_rule_settles_the_thing_that_it_names_and_nothing_beside_it():
    texts = ["Small gallstones", "Gallstones and a whiteout", "Gallstones, the heart is small"]
    assert decided([("gallstones", NEUTRAL)], texts) == ["Small gallstones"]


def test_a_negative_rule_leaves_a_finding_in_the_same_sentence_unsettled():
    matcher = RuleMatcher({"no": ("/^no .*/", Decision("negative", {}))})
    [plain] = matcher.matches(read("No pneumothorax"))
    assert plain.settles == plain.concerns
    assert list(matcher.matches(read("No pneumothorax, small effusion"))) == []


def test_a_positive_rule_follows_negation_and_hedges_on_words_the_lexicon_lacks():
    matcher = RuleMatcher({"r": ("bronchiectasis", Decision("positive", {"x": "present"}))})
    hedges = [
        [match.hedged for match in matcher.matches(read(text))]
        for text in ("Mild bronchiectasis", "Possible bronchiectasis", "No bronchiectasis")
    ]
    assert hedges == [[False], [True], []]


def test_an_expression_that_would_backtrack_forever_finishes():
    matcher = RuleMatcher({"r": ("/^(a+)+$/", Decision("neutral", {}))})
    assert list(matcher.matches(read("a" * 5000 + "b"))) == []
