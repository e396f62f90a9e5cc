"""The kinds of job. Each app registers its own in a `handlers` module."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from jobs.models import Job, Queue
from jobs.results import JobResult

if TYPE_CHECKING:
    from jobs.claims import Claim

# A handler does the slow work and returns a `Publish`, which writes the result. That runs in
# the short transaction that marks the job done, and only if the worker still holds its claim.
Publish = Callable[[], JobResult]
Handler = Callable[..., Publish]


@dataclass(frozen=True)
class JobKind:
    title: str
    handler: Handler
    queue: Queue = Queue.CPU
    # It waits for the dataset's running jobs on its queue, and no other starts until it has ended.
    runs_alone: bool = False
    # The API passes stored results through it, so that older ones come out in today's form.
    result: type[JobResult] | None = None
    # Gives the reason if what the job worked on has gone or moved on, and else an empty text.
    why_no_retry: Callable[[Job], str] | None = None

    def run(self, claim: "Claim") -> Publish:
        return self.handler(claim, **claim.job.params)


KINDS: dict[str, JobKind] = {}
