import gc

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.contract")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
# For `make unit`, where measuring coverage makes each example several times slower.
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=10)
settings.load_profile("seeded")


def pytest_collection_finish():
    # The modules stay for good, and each full collection would walk them again.
    gc.freeze()
    gc.set_threshold(20_000)  # as the command does
