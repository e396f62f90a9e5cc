"""From a label back to its sentences and who decided them, and what changed between two sets."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.links import places_in
from corpus.models import Occurrence, Sentence
from corpus.report_text.sentences import LABELLED_SECTIONS
from curation.labels.label_files import LabelFiles
from curation.labels.label_policy import INCLUDED, Outcome, outcome_names
from curation.models import LabelSet, Rule, Source, Tag
from curation.ontology.findings import in_words
from curation.tagging.verdicts import Verdict

LABEL_WORDS = {1: "present", 0: "absent", -1: "masked"}


class Decided(NamedTuple):
    sentence: Sentence
    verdict: Verdict | None
    says: str
    by: str

    def gives(self, key: str) -> bool:
        return bool(
            self.verdict and self.verdict.decision and key in self.verdict.decision.findings
        )


class Change(NamedTuple):
    """How one exam differs between two sets."""

    before: str
    after: str
    labels: list[tuple[str, str, str]]
    decisions: list[tuple[Decided | None, Decided]]


class OpenLabelSet:
    def __init__(self, label_set: LabelSet) -> None:
        self.label_set = label_set
        self.files = LabelFiles.load(label_set.folder)
        self.names: dict[str, str] = {each["key"]: each["name"] for each in label_set.findings}

    def outcome(self, exam_id: int) -> str:
        row = self.files.row_of(exam_id)
        if row is None:
            return "Left out: imported later"
        outcome = Outcome(self.files.outcomes[row])
        name = outcome_names(self.label_set)[outcome]
        return name if outcome in INCLUDED else f"Left out: {name[0].lower()}{name[1:]}"

    def labels(self, exam_id: int) -> dict[str, int]:
        """By key. Empty for an exam that is left out."""
        row = self.files.row_of(exam_id)
        if row is None or self.files.outcomes[row] not in INCLUDED:
            return {}
        return dict(zip(self.names, self.files.labels[row].tolist(), strict=True))

    def sentences(self, exam_ids: Iterable[int]) -> dict[int, list[Decided]]:
        """By exam id, those of the report's version that the set was made from.

        Each is spelled as that report has it. The stored spelling may be a withheld report's.
        """
        rows, _ = places_in(self.files.exam_ids, np.fromiter(exam_ids, np.int64))
        reports, exams = self.files.report_ids[rows].tolist(), self.files.exam_ids[rows].tolist()
        exam_of = dict(zip(reports, exams, strict=True))
        places = Occurrence.objects.filter(report__in=reports, section__in=LABELLED_SECTIONS)
        spelled = places.order_by("start").values_list(
            "report", "sentence", "start", "end", "report__text"
        )
        contained = dict.fromkeys(
            (exam_of[report], Sentence(pk=sentence, text=" ".join(text[start:end].split())))
            for report, sentence, start, end, text in spelled
        )
        verdicts = {s.pk: self.files.verdict_of(s.pk, list(self.names)) for _, s in contained}
        deciders = _name_deciders(filter(None, verdicts.values()))
        decided = defaultdict(list)
        for exam, sentence in contained:
            verdict = verdicts[sentence.pk]
            by = deciders[verdict.source, verdict.by] if verdict else ""
            decided[exam].append(Decided(sentence, verdict, self._says(verdict), by))
        return decided

    def _says(self, verdict: Verdict | None) -> str:
        if verdict is None or verdict.decision is None:
            return "undecided"
        return in_words(verdict.decision, self.names)


def _name_deciders(verdicts: Iterable[Verdict]) -> dict[Any, str]:
    """By each verdict's source and `by`."""
    wanted = {(verdict.source, verdict.by) for verdict in verdicts}
    tags = Tag.objects.select_related("user").in_bulk([by for s, by in wanted if s != Source.RULE])
    rules = Rule.objects.in_bulk([by for source, by in wanted if source == Source.RULE])

    def name(source: str, by: int) -> str:
        if source == Source.RULE:
            return f"rule {by}: {rules[by].name}"
        if source in (Source.TAGS, Source.ADJUDICATION):
            verb = "tagged" if source == Source.TAGS else "settled"
            return f"{verb} by {tags[by].user}, {tags[by].created_at:%Y-%m-%d}"
        return "a suggestion" if source == Source.SUGGESTION else "taggers disagree"

    return {pair: name(*pair) for pair in wanted}


def changed_exams(
    old: OpenLabelSet, new: OpenLabelSet, withheld: Collection[str]
) -> NDArray[np.int64]:
    """The ids of exams that came, went, or have another label."""
    # The newer set has every exam of the older, but for those of a removed patient.
    before, after = old.files, new.files
    shown = after.outside(withheld)
    if np.array_equal(before.exam_ids, after.exam_ids):
        there: Any = slice(None)
        here: Any = slice(None)
    else:
        there, here = places_in(before.exam_ids, after.exam_ids)
    was_included, differs = np.zeros(len(shown), bool), np.zeros(len(shown), bool)
    was_included[here] = before.included[there]
    if list(old.names) == list(new.names):
        whole_rows = f"S{len(new.names)}"
        differs[here] = (
            before.labels[there].view(whole_rows)[:, 0] != after.labels[here].view(whole_rows)[:, 0]
        )
    else:
        for key in old.names | new.names:
            # A finding that a set lacks counts as absent.
            first, second = (
                side.files.labels[rows, list(side.names).index(key)] if key in side.names else 0
                for side, rows in ((old, there), (new, here))
            )
            differs[here] |= first != second
    included = after.included
    return after.exam_ids[shown & ((included != was_included) | (included & differs))]


def explain_changes(
    old: OpenLabelSet, new: OpenLabelSet, exam_ids: Collection[int]
) -> dict[int, Change]:
    then, now = old.sentences(exam_ids), new.sentences(exam_ids)
    return {
        pk: Change(
            before=old.outcome(pk),
            after=new.outcome(pk),
            labels=_changed_labels(old.labels(pk), new.labels(pk), old.names | new.names),
            decisions=_changed_decisions(then[pk], now[pk]),
        )
        for pk in exam_ids
    }


def _changed_labels(
    before: dict[str, int], after: dict[str, int], names: dict[str, str]
) -> list[tuple[str, str, str]]:
    """For an exam that came or went, only its positives."""
    return [
        (name, LABEL_WORDS[before.get(key, 0)], LABEL_WORDS[after.get(key, 0)])
        for key, name in names.items()
        if before.get(key, 0) != after.get(key, 0)
        and ((before and after) or 1 in (before.get(key), after.get(key)))
    ]


def _changed_decisions(
    before: list[Decided], after: list[Decided]
) -> list[tuple[Decided | None, Decided]]:
    earlier = {decided.sentence: decided for decided in before}
    pairs = ((earlier.get(now.sentence), now) for now in after)
    return [(then, now) for then, now in pairs if then is None or then.says != now.says]
