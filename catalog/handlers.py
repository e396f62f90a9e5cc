from catalog.demo import simulation
from jobs.registry import KINDS, JobKind

KINDS[simulation.DRAFT] = JobKind(
    "Draft a study for simulated readers", simulation.draft_simulated_study
)
KINDS[simulation.READ] = JobKind("Simulate three readers", simulation.simulate_readers)
