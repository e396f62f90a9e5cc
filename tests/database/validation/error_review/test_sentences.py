from tests.database import building
from validation.error_review.sentences import Tracer

REPORT = "The heart is large. Heart size as before. Clear lungs."


def about(tracer, exam, *keys):
    pieces = tracer.report_in_pieces(exam, keys)
    assert "".join(piece.before + piece.text for piece in pieces) == REPORT
    return [piece.text for piece in pieces if piece.is_about_finding]


def test_a_label_leads_to_what_gave_it_or_else_to_what_speaks_of_it(dataset, admin):
    building.ingest_reports(dataset, REPORT)
    exam = dataset.exams.get()
    for text in ("The heart is large.", "Heart size as before.", "Clear lungs."):
        building.tag(dataset, admin, text, "negative")
    missed = Tracer(dataset, building.build_labels(dataset))
    building.tag(dataset, admin, "Clear lungs.", "cardiomegaly")
    made_up = Tracer(dataset, building.build_labels(dataset))
    both = ["The heart is large.", "Heart size as before."]
    assert about(Tracer(dataset, None), exam, "cardiomegaly") == both

    # The labels were made from the report as it was then.
    building.ingest_reports(dataset, "Corrected. No cardiomegaly.")
    assert about(missed, exam, "cardiomegaly") == both
    assert about(made_up, exam, "mass", "cardiomegaly") == ["Clear lungs."]
    assert about(made_up, exam, "scoliosis") == []
