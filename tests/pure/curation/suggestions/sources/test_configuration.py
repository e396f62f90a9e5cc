import pytest

from common.refusal import Refusal
from curation.suggestions.sources.configuration import language_model, sentence_encoder


@pytest.fixture
def set_model(monkeypatch):
    def with_settings(**settings):
        for name, value in (
            {"URL": "http://localhost:8080/v1/", "NAME": "small"} | settings
        ).items():
            monkeypatch.setenv(f"READROOM_LANGUAGE_MODEL_{name}", value)

    return with_settings


def test_with_nothing_set_there_is_no_model_and_no_encoder(set_model, monkeypatch):
    set_model(URL="")
    monkeypatch.delenv("READROOM_SENTENCE_ENCODER", raising=False)
    assert (language_model(), sentence_encoder()) == (None, "")


def test_what_is_shown_of_the_model_holds_no_secret(set_model):
    set_model(URL="http://localhost:8080/s3cret/v1/", KEY="k3y", PRICE="0.15, 0.6")
    model = language_model()
    assert (model.url, model.prices) == ("http://localhost:8080/s3cret/v1", (0.15, 0.6))
    assert model.address == "http://localhost:8080"
    assert "k3y" not in repr(model)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "localhost:8080"),
        ("URL", "http://me:s3cret@localhost/v1"),
        ("URL", "http://localhost/v1?key=s3cret"),
        ("URL", "http://localhost:s3cret/v1"),
        ("NAME", ""),
        ("KEY", "s3cret\nmore"),
        ("REQUESTS", "0"),
        ("TIMEOUT", "soon"),
        ("PRICE", "3"),
        ("PRICE", "nan,1"),
    ],
)
def test_a_wrong_setting_is_named_but_not_quoted(set_model, name, value):
    set_model(**{name: value})
    with pytest.raises(Refusal, match=f"READROOM_LANGUAGE_MODEL_{name}") as refusal:
        language_model()
    assert "s3cret" not in str(refusal.value)
