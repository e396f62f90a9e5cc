from pydantic import BaseModel


class JobResult(BaseModel):
    """What a finished job stores. Each kind of job has a subclass, and a job with none gives this.

    A field that is added after a release needs a default, so that older results still open.
    """
