"""Answers, comments and tags reach the server under their owner's name, or the owner is told."""

import json

from playwright.sync_api import expect

from tests.site.browsing import answer_case, open_as, sign_in


def start_reading(page, ward, username):
    open_as(page, ward, username, "plain")
    page.get_by_role("button", name="Read", exact=True).click()


def saved_answers(page, ward):
    """Those of whoever is signed in, as the server puts them in a newly drawn page."""
    html = page.request.get(ward.url + ward.paths["plain"]).text()
    setup = json.loads(html.split('type="application/json">')[1].split("</script>")[0])
    return {each["position"]: (each["answer"], each["comment"]) for each in setup["answers"]}


def comment(page, text):
    page.keyboard.press("c")
    page.keyboard.type(text)


def test_answers_wait_for_their_owner_while_someone_else_is_signed_in(ward, page):
    start_reading(page, ward, "ann")
    page.context.route("**/grade/", lambda route: route.abort())
    answer_case(page, "y")
    expect(page.locator("#unsaved")).to_contain_text("1 answer waiting: no connection")

    bob = sign_in(page, ward, "bob")
    page.context.unroute("**/grade/")
    expect(page.locator("#unsaved")).to_contain_text("someone else is signed in")
    expect(bob.locator("#unsaved")).to_contain_text("1 unsent answer of a person who is not")
    assert saved_answers(bob, ward) == {}
    # Bob's cases come in another order, so Ann's page must not show them.
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".pane").first).to_contain_text("someone else is signed in")

    page.close()
    ann = sign_in(bob, ward, "ann")
    ann.wait_for_function("() => localStorage.length === 0")
    assert saved_answers(ann, ward) == {0: ("present", "")}


def test_a_tag_outlives_a_session_and_is_never_someone_elses(ward, page):
    open_as(page, ward, "curator", "tagger")
    expect(page.locator("#card")).to_be_visible()
    page.context.clear_cookies(name="sessionid")
    page.keyboard.press("2")
    expect(page.locator("#unsaved")).to_contain_text("you are signed out")
    sign_in(page, ward, "admin").close()
    expect(page.locator("#unsaved")).to_contain_text("someone else is signed in")
    sign_in(page, ward, "curator").close()
    expect(page.locator("#saving")).to_have_text("Saved")
    authors = "{tag.user.username for tag in Tag.objects.filter(kind='neutral')}"
    assert ward.python(f"from curation.models import Tag; print({authors})") == "{'curator'}"


def test_a_comment_outlives_moving_on_reloading_and_signing_off(ward, page):
    start_reading(page, ward, "cat")
    comment(page, "rotated\n")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#comment")).to_have_value("")
    answer_case(page, "n")
    page.reload()
    expect(page.locator("#comment")).to_have_value("rotated")
    answer_case(page, "y")
    comment(page, "never left the box")
    page.reload()
    for _ in range(4):
        answer_case(page, "n")
    page.get_by_role("button", name="Look over them first").click()
    expect(page.locator("#saving")).to_have_text("Saved")
    saved = saved_answers(page, ward)
    assert [saved[0], saved[1]] == [("present", "rotated"), ("absent", "never left the box")]

    comment(page, "last word")
    page.locator("#finish").click()
    page.locator("#sign-off").click()
    expect(page.locator("main")).to_contain_text("You have signed off")
    last = "from review.models import Grade; print(Grade.objects.latest('pk').comment)"
    assert ward.python(last) == "last word"


def test_a_refused_answer_is_shown_until_it_is_dismissed(ward, page):
    start_reading(page, ward, "dan")
    stale = page.context.new_page()
    stale.goto(page.url)
    stale.get_by_role("button", name="Read", exact=True).click()
    answer_case(page, "y")
    expect(page.locator("#saving")).to_have_text("Saved")
    page.close()
    comment(stale, "small heart\n")
    answer_case(stale, "2")
    notice = "case 1, cardiomegaly: absent (2), with the comment “small heart” — You have given"
    expect(stale.locator("#unsaved")).to_contain_text(notice)
    assert saved_answers(stale, ward) == {0: ("present", "")}
    stale.wait_for_timeout(500)
    stale.get_by_role("link", name="Stop for now").click()
    expect(stale.locator("#unsaved")).to_contain_text(notice)
    stale.get_by_role("button", name="Dismiss").click()
    expect(stale.locator("#unsaved")).to_be_empty()


def test_answers_are_saved_when_storage_is_full_and_a_proxys_page_is_no_receipt(ward, page):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    start_reading(page, ward, "eve")
    page.route("**/grade/", lambda route: route.fulfill(body="<h1>Guest network</h1>"))
    answer_case(page, "y")
    answer_case(page, "n")
    expect(page.locator("#saving")).to_contain_text("2 not saved")
    expect(page.locator("#unsaved")).to_contain_text("keep this page open")
    page.unroute("**/grade/")
    expect(page.locator("#saving")).to_have_text("Saved")
    assert saved_answers(page, ward) == {0: ("present", ""), 1: ("absent", "")}


def test_an_answer_that_the_first_release_left_waiting_is_delivered(ward, page):
    open_as(page, ward, "fay", "plain")
    user, key = page.locator("body").get_attribute("data-user"), "ab" * 16
    name = f"readroom:{user}:{ward.paths['plain']}grade/:1700000000000:{key}"
    grade = {"position": 2, "question": 0, "aided": False, "answer": "absent", "key": key}
    page.evaluate("([name, text]) => localStorage.setItem(name, text)", [name, json.dumps(grade)])
    page.wait_for_function("() => localStorage.length === 0")
    assert saved_answers(page, ward) == {2: ("absent", "")}
