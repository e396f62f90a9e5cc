"""The cohorts of `tests.database.world.World`."""

from curation.cohorts.members import freeze
from tests.database.curation.cohorts.making import make_cohort


def add_cohorts(dataset, admin):
    """One that is frozen, and a newer one that is not. Returns the values for routes."""
    freeze(make_cohort(dataset, "Held out", admin, splits=["test"]), admin)
    return {"cohort_id": make_cohort(dataset, "With an image", admin, frontal="any").pk}
