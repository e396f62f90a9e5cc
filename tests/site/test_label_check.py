from playwright.sync_api import expect

from tests.site.browsing import open_as

READINGS = """
from curation.checks.models import ReportReading
print([sorted(each.findings.items()) for each in ReportReading.objects.order_by("pk")])
"""


def test_reports_are_read_by_keyboard_and_a_half_typed_finding_is_not_lost(ward, page):
    open_as(page, ward, "curator", "check")

    def read_and_type(text):
        expect(page.locator("#chosen")).to_have_text("No finding so far")
        page.wait_for_timeout(700)
        page.keyboard.type(text)

    def save():
        with page.expect_navigation():
            page.keyboard.press("Shift+Enter")

    read_and_type("cardiom\nptx?")
    page.keyboard.press("Shift+Enter")
    expect(page.locator("#typed")).to_have_value("ptx?")
    page.keyboard.press("Enter")
    save()
    read_and_type("mass\n")
    page.keyboard.press("Backspace")
    save()
    first = [("cardiomegaly", "present"), ("pneumothorax", "uncertain")]
    assert ward.python(READINGS) == str([first, []])
