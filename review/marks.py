"""Where on an image a reader saw a finding."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from common.refusal import Refusal
from review.models import Case, Study

MAX_MARKS = 20


class Mark(BaseModel):
    """In the image's own pixels, from its top left corner. A point has no width or height."""

    view: Literal["frontal", "lateral"]
    x: int = Field(ge=0)
    y: int = Field(ge=0)
    width: int = Field(default=0, ge=0)
    height: int = Field(default=0, ge=0)


def check_marks(study: Study, case: Case, marks: Sequence[Mark]) -> None:
    if study.marks == Study.Marks.NONE:
        raise Refusal("This study takes no marks.")
    for mark in marks:
        image = getattr(case, mark.view)
        if image is None:
            raise Refusal(f"This case has no {mark.view} image to mark.")
        if study.marks == Study.Marks.POINT and (mark.width or mark.height):
            raise Refusal("This study's marks are points, which have no width or height.")
        if study.marks == Study.Marks.BOX and not (mark.width and mark.height):
            raise Refusal("This study's marks are boxes, which need a width and a height.")
        if mark.x + mark.width > image.width or mark.y + mark.height > image.height:
            raise Refusal(
                f"A mark lies outside the {mark.view} image, which is {image.width} pixels wide "
                f"and {image.height} high."
            )
