from accounts.models import Role
from catalog.datasets import create_dataset
from common.uploads import stored_path
from curation.checks.errors import reveal_errors
from curation.checks.reading import save_reading
from curation.labels.searches import create_search
from jobs.dispatch import create_job
from review import references, studies
from tests.database import building
from tests.database.building import grade, member, run_jobs, write_table
from tests.database.curation.checks.checking import draw, read_and_close
from tests.database.curation.cohorts.in_world import add_cohorts
from tests.database.validation.error_review.in_world import add_error_marks
from tests.database.validation.reports.in_the_world import add_validation
from tests.database.validation.scores.in_world import add_scores
from training.runs import create_run

TINY = {"epochs": "1", "image_size": "32", "crop_size": "32", "blocks": "1,1", "growth": "2"}


class World:
    """A dataset that has been through the whole loop, with one closed and one open study."""

    def __init__(self, files_under=None):
        self.dataset = dataset = create_dataset("Ward", None)
        self.people = {role: member(dataset, role, role) for role in Role.values}
        admin = self.people["admin"]
        self.both = member(dataset, "both", "admin", "reader")
        source = building.ingest_for_study(dataset, files_under)
        building.tag(dataset, admin, "Zebra stripes are normal.", "mass")
        building.build_labels(dataset)
        label_set = building.build_labels(dataset, trust="suggestions")
        self.run = create_run(label_set, admin, "quick", TINY)
        search = create_search(dataset, admin, dataset.findings.get(key="mass"), "stripes, zebra")
        run_jobs()
        self.run.refresh_from_db()
        readers = [self.people["reader"], self.both]
        self.closed = building.open_study(dataset, admin, readers, split="validation", positives=4)
        for assignment in self.closed.assignments.all():
            for position in range(len(assignment.order)):
                grade(
                    assignment, position, "present" if assignment.order[position] % 2 else "absent"
                )
        studies.close_study(self.closed, admin)
        references.adjudicate(self.closed, admin, {})
        self.open = building.open_study(dataset, admin, readers, run=self.run, design="sequential")
        grade(
            self.open.assignments.first(), 0, "present", rating=6, comment="Zebra of another reader"
        )
        grades = write_table([]).with_name("grades.csv")
        grades.write_text("case,reader,finding,answer\n1,a,x,1\n1,b,x,0\n")
        upload = create_job(
            "analyse-file",
            dataset,
            admin,
            path=stored_path(grades),
            analysis="agreement",
            model="",
            report="",
        )
        run_jobs()
        self.open_check = draw(dataset, admin, name="Open", size=4, readers=2)
        save_reading(self.open_check.sample.first(), admin, {"mass": "present"})
        save_reading(self.open_check.sample.first(), self.people["curator"], {})
        found = {"The lungs are clear.": {"mass": "present"}}
        self.closed_check = read_and_close(draw(dataset, admin, name="Closed"), admin, found)
        reveal_errors(self.closed_check, admin)
        exam = dataset.exams.get(source_id="test-exam-3")
        self.values = {
            "slug": dataset.slug,
            **add_cohorts(dataset, admin),
            "user_id": self.people["curator"].pk,
            "job_id": upload.pk,
            "import_id": source.pk,
            "exam_id": exam.pk,
            "image_id": exam.images.first().pk,
            "sentence_id": building.sentence(dataset, "Zebra stripes are normal.").pk,
            "rule_id": dataset.rules.get(name="Something is normal").pk,
            "search_id": search.pk,
            "finding_id": dataset.findings.first().pk,
            "label_set_id": label_set.pk,
            "check_id": self.closed_check.pk,
            "key": "mass",
            "run_id": self.run.pk,
            "other_id": self.run.pk,
            "column": 6,
            "study_id": self.open.pk,
            "question_id": self.open.questions.get().pk,
            "assignment_id": self.open.assignments.first().pk,
            "number": 0,
            "position": 0,
            "view": "frontal",
            "form": "pixels",
            "table": "agreement",
            "token": "x",
        }
        self.values |= add_validation(self)
        self.values |= add_scores(self) | add_error_marks(self)
