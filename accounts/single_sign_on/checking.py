from accounts.models import Dataset
from accounts.single_sign_on.configuration import configured_provider
from accounts.single_sign_on.protocol import check_connection
from common.refusal import Refusal


def check_provider() -> str | None:
    """For `doctor`."""
    provider = configured_provider()
    if provider is None:
        return None
    check_connection(provider)
    named = {grant.dataset for grant in provider.grants if grant.dataset}
    if missing := sorted(named - set(Dataset.objects.values_list("slug", flat=True))):
        raise Refusal(
            f"READROOM_OIDC_ROLES gives a role in {missing[0]}, but no dataset has that name. "
            "Create it, or correct the name."
        )
    return f"{provider.issuer} answers, and publishes its keys. Sign in once to test the secret."
