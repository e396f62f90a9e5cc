import uuid

from validation.error_review.marking import GivenMark, save_mark


def mark(reviewed, by, exam_id, answer, finding="mass", key=None):
    exam = reviewed.dataset.exams.get(source_id=exam_id)
    given = GivenMark(key=key or uuid.uuid4(), exam=exam.pk, finding=finding, answer=answer)
    return save_mark(reviewed, by, given)
