import re
from pathlib import Path

import pytest

from common.refusal import Refusal
from corpus.embargoes import impose_embargo
from curation.labels import provenance
from curation.tagging import progress
from curation.visibility import Visible
from tests.database.building import build_labels, client_of, ingest, sentence, tag, url
from tests.database.curation.helpers import in_splits, refresh, served

ROOT = Path(__file__).parents[3]
STORED_FOR_EVERY_SPLIT = re.compile(
    r"dataset\.(sentence_states|tags|rules|sentences)\b|search\.hits\b|tagging\w*(\(.*\))?\.coverage\b"
    r"|rule\.impact|label_set\.counts|(SentenceState|Tag|Hit)\.objects"
)


def test_no_page_or_operation_reads_stored_sentences_and_figures_by_itself():
    files = [*ROOT.glob("curation/*/*views.py"), *ROOT.glob("catalog/goals/*.py")]
    files += [ROOT / f"api/{name}.py" for name in ("tagging", "rules", "labels")]
    assert len(files) > 10
    assert [file.name for file in files if STORED_FOR_EVERY_SPLIT.search(file.read_text())] == []


def test_a_blinded_curator_gets_the_counts_spellings_and_order_of_the_other_splits(
    dataset, curator, admin
):
    ingest(
        dataset,
        in_splits(test=["ALPHA!", "ALPHA! Secret.", "Alpha.", "HISTORY: None. FINDINGS: Cough."]),
    )
    ingest(
        dataset,
        in_splits(
            validation=["Alpha. Hidden."], train=["Alpha. Beta.", "HISTORY: Cough. FINDINGS: Beta."]
        ),
    )
    tag(dataset, admin, "Secret.", "mass", seconds=5)
    label_set = build_labels(dataset, trust="suggestions")
    for split in ("test", "validation"):
        impose_embargo(split, curator, dataset, split)
    visible = Visible(curator, dataset)
    shown = visible.show(visible.commonest_first(visible.sentences()))
    assert [(each.text, each.reports) for each in shown] == [("Beta.", 2), ("Alpha.", 1)]
    assert served(dataset, curator) == ["Beta.", "Alpha."]
    coverage = visible.coverage()
    assert (coverage.reports, coverage.undecided, coverage.to_goal) == (2, 2, None)
    assert progress.tagger_rows(visible) == []
    exam = dataset.exams.get(source_id="train-0").pk
    assert provenance.OpenLabelSet(label_set).sentences([exam])[exam][0].sentence.text == "Alpha."
    with pytest.raises(Refusal):
        tag(dataset, curator, "Secret.", "mass")

    impose_embargo("train", curator, dataset, "train")
    client = client_of(curator)
    for route in ("dataset", "tagger", "tagging-progress", "sentences", "rules", "label-sets"):
        assert client.get(url(route, dataset)).status_code == 200
    assert client.get(url("label-set", dataset, label_set.pk)).status_code == 200


def test_tags_of_withheld_sentences_teach_nothing_while_a_study_is_open(dataset, curator, admin):
    taught = {
        f"{side} okapi.": "hyperinflation" for side in ("Apical", "Giant", "Biapical", "Basal")
    }
    taught |= dict.fromkeys(["Gallstones.", "Mastectomy.", "Azygos lobe.", "No edema."], "negative")
    ingest(dataset, in_splits(test=list(taught), train=["Scattered okapi."]))
    for text, says in taught.items():
        tag(dataset, admin, text, says)
    refresh(dataset)
    assert sentence(dataset, "Scattered okapi.").state.suggestion
    impose_embargo("study", curator, dataset, "test")
    visible = Visible(curator, dataset)
    assert [each.suggestion for each in visible.show(visible.sentences())] == [None]
    refresh(dataset)
    assert sentence(dataset, "Scattered okapi.").state.suggestion is None
