from django.core.files.uploadedfile import SimpleUploadedFile

from curation.cohorts.members import freeze
from tests.database.building import (
    build_labels,
    client_of,
    ingest_reports,
    member,
    run_jobs,
    tag,
    url,
)
from tests.database.curation.cohorts.making import ingest_rows, make_cohort, names_in
from tests.database.loop.walking import forms_on


def form_at(client, address, button):
    [form] = (f for f in forms_on(address, client.get(address).content) if f.button == button)
    return form


def submit(client, form, **fields):
    form.fields |= fields
    page = form.send(client, redrawn=True)
    run_jobs()
    return " ".join(page.text.split())


def test_a_curator_makes_a_cohort_and_sees_its_flow(ward, curator):
    client = client_of(curator)
    assert "There is no cohort yet" in client.get(url("cohorts", ward)).text
    form = form_at(client, url("new-cohort", ward), "Select the exams")
    assert "Select a cohort" in submit(
        client, form, name="Adults", age_from=18, **{"values-site": ["North", "South"]}
    )
    cohort = ward.cohorts.get()
    assert names_in(cohort) == ["b", "d"]
    page = " ".join(client.get(url("cohort", ward, cohort.pk)).text.split())
    assert "This cohort has 2 exams of 2 patients." in page
    assert "3 left out, 1 of them because this is not known" in page
    assert "Download" not in page
    assert "Aged 18 or older; Site is North or South" in client.get(url("cohorts", ward)).text


def test_an_empty_cohort_names_the_criterion_that_emptied_it(dataset, admin):
    ingest_reports(dataset, "Clear.")
    cohort = make_cohort(dataset, age_from=18, sexes=["F"])
    page = " ".join(client_of(admin).get(url("cohort", dataset, cohort.pk)).text.split())
    assert "after “Aged 18 or older”. That is not known of any of them. Press Change" in page


def test_the_form_gives_back_every_criterion_as_it_was(ward, admin):
    tag(ward, admin, "Big heart.", "cardiomegaly")
    build_labels(ward)
    cohort = make_cohort(
        ward,
        ids=["a", "zz"],
        listed="except",
        date_from="2020-01-01",
        age_from=0,
        sexes=["M", "F"],
        splits=["test"],
        frontal="none",
        attributes=[{"name": "site", "none_of": ["north"]}, {"name": "bmi", "at_least": 0}],
        labels="any",
        any_findings=["Cardiomegaly"],
        all_words=["big heart", "hear*"],
        per_patient="random",
        sample=3,
        seed=0,
    )
    client = client_of(admin)
    submit(
        client, form_at(client, f"{url('new-cohort', ward)}?like={cohort.pk}", "Select the exams")
    )
    copy = ward.cohorts.get(name="Copy of Chosen")
    assert (copy.criteria, copy.flow, names_in(copy)) == (cohort.criteria, cohort.flow, ["d"])


def test_a_list_is_typed_or_uploaded_and_ids_that_name_nothing_are_told(ward, admin):
    client = client_of(admin)
    form = form_at(client, url("new-cohort", ward), "Select the exams")
    assert "name nothing in this dataset: zz." in submit(client, form, name="Typed", ids="a\r\nzz")
    table = SimpleUploadedFile("list.csv", b"Trial patients\n\nMRN;age\np2;1\n")
    submit(client, form, name="Filed", ids="", ids_of="patients", file=table)
    assert [names_in(each) for each in ward.cohorts.all()] == [["d", "e"], ["a"]]
    assert "lost leading zeros" in submit(client, form, name="None", ids="a", file="")


def test_mistakes_are_named_and_nothing_is_saved(ward, admin):
    client = client_of(admin)
    for fields, cause in (
        ({"age_from": 60, "age_to": 18}, "youngest age is above the oldest"),
        ({"any_words": "***"}, "no letter or digit"),
        ({"name": "2024"}, "Exams of 2024"),
        ({"labels": "normal"}, "build a label set first"),
        ({"date_from": "31/12/2020"}, "Enter a valid date"),
    ):
        form = form_at(client, url("new-cohort", ward), "Select the exams")
        assert cause in submit(client, form, **{"name": "Wrong"} | fields)
    assert not ward.cohorts.exists()


def test_a_page_left_open_cannot_change_a_frozen_or_a_changed_cohort(ward, admin):
    cohort, client = make_cohort(ward, sexes=["M"]), client_of(admin)
    address = url("edit-cohort", ward, cohort.pk)
    first, second = (form_at(client, address, "Select the exams") for _ in range(2))
    submit(client, first, sexes=["F"])
    assert "This cohort" in submit(client, second, age_from=65)
    late = form_at(client, address, "Select the exams")
    freeze(cohort, admin)
    assert "its exams are frozen" in submit(client, late, age_from=18)
    submit(client, form_at(client, address, "Save"), name="Women")
    cohort.refresh_from_db()
    assert (cohort.name, names_in(cohort)) == ("Women", ["a", "b", "c"])


def test_later_exams_join_only_when_it_is_selected_again(ward, admin):
    cohort, client = make_cohort(ward, sexes=["M"]), client_of(admin)
    ingest_rows(ward, [{"exam_id": "g", "sex": "M", "report": "Clear."}])
    assert names_in(cohort) == ["d", "e"]
    submit(client, form_at(client, url("cohort", ward, cohort.pk), "Select again"))
    assert names_in(cohort) == ["d", "e", "g"]


def test_only_its_maker_or_an_admin_deletes_it(ward, admin, curator):
    cohort = make_cohort(ward, by=curator)
    client_of(member(ward, "other", "curator")).post(url("delete-cohort", ward, cohort.pk))
    assert ward.cohorts.exists()
    client_of(curator).post(url("delete-cohort", ward, cohort.pk))
    assert not ward.cohorts.exists()
