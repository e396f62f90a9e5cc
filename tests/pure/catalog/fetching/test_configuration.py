import datetime

import pytest

from catalog.fetching.configuration import configured_archive
from common.refusal import Refusal


@pytest.fixture
def archive_with(monkeypatch):
    def read(**settings):
        for name, value in ({"URL": "https://pacs.example/dicom-web/"} | settings).items():
            monkeypatch.setenv(f"READROOM_DICOMWEB_{name}", value)
        return configured_archive()

    return read


@pytest.mark.parametrize(
    ("settings", "header"),
    [
        ({}, ""),
        # The examples of RFC 7617.
        ({"USERNAME": "Aladdin", "PASSWORD": "open sesame"}, "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="),
        ({"URL": "https://test:123%C2%A3@pacs.example/dicom-web"}, "Basic dGVzdDoxMjPCow=="),
        ({"TOKEN": "Bearer hush"}, "Bearer hush"),
    ],
)
def test_credentials_become_a_header_and_show_nowhere(archive_with, settings, header):
    archive = archive_with(**settings)
    assert (archive.url, archive.authorization()) == ("https://pacs.example/dicom-web", header)
    assert not header or header not in repr(archive)


def test_a_renewed_token_is_used_at_once(archive_with, tmp_path):
    archive = archive_with(TOKEN_FILE=str(tmp_path / "token"))
    with pytest.raises(Refusal, match="cannot be read"):
        archive.authorization()
    for token in ("first", "second"):
        (tmp_path / "token").write_text(f"{token}\n")
        assert archive.authorization() == f"Bearer {token}"


@pytest.mark.parametrize(
    "wrong",
    [
        {"URL": "pacs.example/hush"},
        {"URL": "https://pacs.example/?key=hush"},
        {"URL": "https://me:hush@pacs.example:port"},
        {"TOKEN": "hush\nmore"},
        {"TOKEN": "hush", "USERNAME": "me"},
        {"PASSWORD": "hush"},
        {"REQUESTS": "0"},
        {"RATE": "nan"},
        {"RATE": "hush"},
        {"HOURS": "nights"},
        {"HOURS": "19-25"},
        {"HOURS": "7-7"},
    ],
)
def test_a_wrong_setting_is_named_and_not_quoted(archive_with, wrong):
    with pytest.raises(Refusal, match=f"READROOM_DICOMWEB_{next(iter(wrong))}") as refusal:
        archive_with(**wrong)
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "included"),
    [
        ("19:00-06:30", [*range(7), *range(19, 24)]),
        ("9 to 12", [9, 10, 11]),
        ("22.00 \u2013 24.00", [22, 23]),
    ],
)
def test_hours_may_cross_midnight(archive_with, typed, included):
    hours = archive_with(HOURS=typed).hours
    assert [h for h in range(24) if hours.include(datetime.datetime(2024, 1, 1, h))] == included


def test_the_next_start_may_be_tomorrow(archive_with):
    hours = archive_with(HOURS="1-5").hours
    assert hours.next_start(datetime.datetime(2024, 2, 28, 6)) == datetime.datetime(2024, 2, 29, 1)
