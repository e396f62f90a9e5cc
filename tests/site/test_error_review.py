from playwright.sync_api import expect

from tests.site.browsing import answer_case, sign_in

FILL = "from tests.site.reviewed_ward import fill; fill()"


def test_errors_are_marked_by_key_and_a_wrong_label_leads_to_its_sentence(ward, page):
    path = ward.python(FILL).splitlines()[-1]
    sign_in(page, ward, "reviewer").close()
    page.goto(ward.url + path)
    expect(page.locator("#card")).to_contain_text("Exam e1")
    answer_case(page, "2")
    with page.context.expect_page() as opened:
        page.keyboard.press("s")
    expect(opened.value.locator("h1")).to_have_text("Stable cardiomegaly.")
    opened.value.close()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#saving")).to_have_text("Saved")

    page.route("**/error-marks/", lambda route: route.abort())
    answer_case(page, "1")
    expect(page.locator("#saving")).to_contain_text("1 not saved")
    page.reload()
    expect(page.locator("#card")).to_contain_text("Exam e0")
    page.unroute("**/error-marks/")
    expect(page.locator("#saving")).to_have_text("Saved")
    answer_case(page, "3")
    page.get_by_role("link", name="See the results").click()
    missed = page.get_by_role("row", name="Missed").locator("td.n")
    expect(missed).to_have_text(["3", "3", "1", "1", "1", "0", "Review"])
