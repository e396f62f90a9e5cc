from playwright.sync_api import expect

from tests.site.browsing import open_as, sign_in


def test_a_form_is_sent_once_at_a_time_and_again_after_back(ward, page):
    open_as(page, ward, "admin", "people")
    sent = []

    def stay(route):
        sent.append(route.request.method)
        route.fulfill(status=204)

    page.route("**/sign-out/", stay)
    for _ in range(2):
        page.get_by_role("button", name="Sign out").click(no_wait_after=True)
        page.wait_for_timeout(300)
    assert sent == ["POST"]
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    page.get_by_role("button", name="Sign out").click(no_wait_after=True)
    page.wait_for_timeout(300)
    assert sent == ["POST", "POST"]


def test_a_live_page_says_when_it_is_out_of_date_and_recovers(ward, page):
    open_as(page, ward, "admin", "job")
    notice, state = page.locator("#out-of-date"), page.locator("h1 .pill")

    def expect_out_of_date(cause):
        expect(notice).to_contain_text(cause)
        expect(state).to_have_text("state unknown")

    page.route(page.url, lambda route: route.abort())
    expect_out_of_date("cannot be reached")
    page.route(page.url, lambda route: route.fulfill(status=502))
    expect_out_of_date("error 502")
    page.context.clear_cookies(name="sessionid")
    page.unroute(page.url)
    expect_out_of_date("You are signed out")
    sign_in(page, ward, "admin").close()
    expect(notice).to_be_hidden()
    expect(state).to_have_text("queued")
