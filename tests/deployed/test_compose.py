import pytest

from tests.deployed.deployment import REQUIRED, compose_config
from tests.site.browsing import wait_for

pytestmark = pytest.mark.deployed


def test_only_the_web_port_is_published_and_every_service_is_checked(deployment):
    services = deployment.services
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert all("healthcheck" in service for service in services.values())
    assert all(
        service.get("user", "root") != "root" for service in services.values() if "image" in service
    )
    signs = {"scheduler", "cpu-worker", "gpu-worker"}
    wait_for(lambda: {path.stem for path in deployment.folder.glob("*.alive")} == signs)


@pytest.mark.parametrize("name", REQUIRED)
def test_no_secret_has_a_default(deployment, name):
    done = compose_config(**{key: value for key, value in REQUIRED.items() if key != name})
    assert (done.returncode != 0, name in done.stderr) == (True, True)


def test_the_example_of_the_docs_drives_the_loop_through_two_workers(deployment, ward):
    heart = ward.example["heart"]
    assert (heart["cases"], heart["readers_aar"]) == (6, pytest.approx(4 / 6))
    assert 0 <= heart["model_aar"] <= 1
    assert deployment.health()["workers"] == {"cpu": 1, "gpu": 1}
