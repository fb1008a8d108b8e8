import pytest

from tests.support.command import as_role


@pytest.fixture
def cli(space):
    """The command line, for someone with the edit role in one namespace."""
    return as_role(space, "edit")
