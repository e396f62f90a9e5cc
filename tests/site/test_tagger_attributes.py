from playwright.sync_api import expect

from tests.site.browsing import open_as


def test_side_size_and_change_are_edited_by_keyboard_and_outlive_a_plain_retag(ward, page):
    open_as(page, ward, "admin", "sided")
    said = page.locator("#attributes .said")
    expect(said).to_contain_text(["side: left", "size: small"])
    page.keyboard.type("7ptx\n909")
    for _ in range(2):
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.goto(ward.url + ward.paths["sided"])
        effusion = page.locator("#attributes li", has_text="pleural effusion").locator(".said")
        expect(effusion).to_contain_text(["side: right", "size: small", "change: new"])
        expect(page.locator("#attributes li", has_text="pneumothorax")).to_contain_text(
            "change: new"
        )
