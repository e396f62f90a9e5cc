from catalog import importing, removal, splitting, undoing
from catalog.demo import simulation
from catalog.fetching import fetches, requesting
from corpus.previews import preview_import
from corpus.resplitting import split_reports_again
from jobs.registry import KINDS, JobKind

KINDS[importing.PREVIEW] = JobKind("Preview an import", preview_import)
KINDS[importing.IMPORT] = JobKind(
    "Import exams", importing.import_exams, why_no_retry=importing.why_not_resumed
)
KINDS[requesting.FETCH] = JobKind(
    "Fetch images", fetches.fetch_images, why_no_retry=requesting.why_not_resumed
)
KINDS[undoing.UNDO] = JobKind("Undo an import", undoing.undo_import, runs_alone=True)
KINDS[removal.REMOVE] = JobKind("Remove a patient", removal.remove_patient, runs_alone=True)
KINDS[splitting.SPLIT_AGAIN] = JobKind("Split reports again", split_reports_again)
KINDS[simulation.DRAFT] = JobKind(
    "Draft a study for simulated readers", simulation.draft_simulated_study
)
KINDS[simulation.READ] = JobKind("Simulate three readers", simulation.simulate_readers)
