import pytest
from hypothesis import settings
from tiny_models import write_tiny_model

# Seeded and untimed, so that a run passes or fails alike on every machine.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_model_cache(tmp_path_factory):
    """No test writes to the user's cache, or downloads a model."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WENMAI_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A sentence model's folder. It knows `tiny_models.MEANINGS`, and gives zeros for a text without them."""
    return write_tiny_model(tmp_path_factory.mktemp("tiny-model"))
