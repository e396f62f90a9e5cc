"""The outside services that a site may have set up."""

from curation.suggestions.sources.configuration import language_model


def check_language_model() -> str | None:
    model = language_model()
    if model is None:
        return None
    return (
        f"Its settings are well formed, for {model.name} at {model.address}. "
        "It was asked nothing, since a question may cost money."
    )
