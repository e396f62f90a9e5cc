import threading

from jobs.registry import KINDS, JobKind

KINDS["endless"] = JobKind("Wait for ever", lambda claim: threading.Event().wait())
