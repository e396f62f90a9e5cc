"""Reading any model's scores, whether it is a run or a table from elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corpus.links import Ids, places_in
from curation.ontology.findings import Ontology
from jobs.claims import Watcher
from validation.scores import run_scores
from validation.scores.findings import ModelFinding
from validation.scores.models import Model
from validation.scores.score_files import Floats, load_scores

ExamIds = Ids | Sequence[int]


@dataclass
class ModelScores:
    findings: list[ModelFinding]
    exam_ids: Ids  # ascending, with those that are listed and have no score
    values: Floats  # findings x exams

    def column(self, key: str, exam_ids: ExamIds) -> Floats:
        """In the order asked for. NaN where the model gave none, or has no such finding."""
        return self.at(exam_ids, [key])[:, 0]

    def at(self, exam_ids: ExamIds, keys: Sequence[str]) -> Floats:
        """Exams x keys."""
        rows = {finding.key: row for row, finding in enumerate(self.findings)}
        places, found = places_in(self.exam_ids, np.asarray(exam_ids, np.int64))
        scores = np.full((len(found), len(keys)), np.nan)
        for column, key in enumerate(keys):
            if key in rows:
                scores[found, column] = self.values[rows[key]][places]
        return scores


def findings_of(model: Model) -> list[ModelFinding]:
    if model.run and not model.stored_findings:
        model.stored_findings = [each.model_dump() for each in run_scores.findings(model.run)]
        model.save(update_fields=["stored_findings"])
    return [ModelFinding.model_validate(each) for each in model.stored_findings]


def finding_for(model: Model, key: str, ontology: Ontology) -> ModelFinding | None:
    """The model's finding that answers for exactly this one of the ontology, after any merges."""
    behind = {key, *ontology.keys_behind(key)}
    fitting = [finding for finding in findings_of(model) if behind.issuperset(finding.keys)]
    return max(fitting, key=lambda finding: finding.key == key, default=None)


def stored_scores(model: Model) -> ModelScores:
    """Quick enough for a page. A run has stored only some of its exams."""
    stored = run_scores.stored(model.run) if model.run else load_scores(model.folder)
    return ModelScores(findings_of(model), *stored)


def scores_on(model: Model, exam_ids: ExamIds, progress: Watcher) -> ModelScores:
    """For a job: a run first scores those of the exams that it has not, if they have images."""
    if model.run is None:
        return stored_scores(model)
    wanted = np.asarray(exam_ids, np.int64)
    return ModelScores(findings_of(model), *run_scores.completed(model.run, wanted, progress))


def own_exams(model: Model) -> Ids:
    """What it is tested on if no cohort is named: all that its table lists, or its test split."""
    return run_scores.test_exams(model.run) if model.run else load_scores(model.folder)[0]


def patients_trained_on(model: Model, exam_ids: ExamIds) -> int | None:
    """How many of these exams' patients it trained on. None if that is unknown, as for a table."""
    if model.run is None:
        return None
    return run_scores.patients_trained_on(model.run, np.asarray(exam_ids, np.int64))
