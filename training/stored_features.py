"""The feature caches that all of a site's datasets share, for its admin to see and delete."""

from accounts.audit import audit
from accounts.models import User
from common.refusal import Refusal
from jobs.models import Job
from ml.feature_cache import CacheSummary, FeatureCache, delete_feature_cache, feature_caches
from training.manifests import cache_root
from training.models import Run


def stored_features() -> list[CacheSummary]:
    return feature_caches(cache_root())


def delete_features(name: str, by: User) -> None:
    """Finished runs keep their own encoder, so they lose nothing but a quick refit."""
    cache = next((each for each in stored_features() if each.name == name), None)
    if cache is None:
        return
    for run in Run.objects.filter(job__state__in=Job.ACTIVE, recipe_settings__method="features"):
        if FeatureCache(cache_root(), run.recipe).folder.name == name:
            raise Refusal(f"{run} of {run.dataset} is using these features. Wait, or cancel it.")
    audit(by, None, "features deleted", encoder=cache.encoder, image_size=cache.image_size)
    delete_feature_cache(cache_root(), name)
