from catalog import importing, removal, undoing
from catalog.demo import simulation
from corpus.previews import preview_import
from jobs.registry import KINDS, JobKind

KINDS[importing.PREVIEW] = JobKind("Preview an import", preview_import)
KINDS[importing.IMPORT] = JobKind("Import exams", importing.import_exams)
KINDS[undoing.UNDO] = JobKind("Undo an import", undoing.undo_import)
KINDS[removal.REMOVE] = JobKind("Remove a patient", removal.remove_patient)
KINDS[simulation.DRAFT] = JobKind(
    "Draft a study for simulated readers", simulation.draft_simulated_study
)
KINDS[simulation.READ] = JobKind("Simulate three readers", simulation.simulate_readers)
