import pytest

from haanji.control.gateway.open import trial_toolbox
from tests.control.gateway.support import CATALOG, call_info, load_sample


@pytest.fixture
async def cod():
    profile = CATALOG.get("cod-confirm")
    async with trial_toolbox(profile, call_info(profile, trial=True)) as gateway:
        yield gateway


@pytest.fixture
async def firm(store):
    await load_sample(store)
    return store
