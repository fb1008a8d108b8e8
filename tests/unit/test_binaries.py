import sys

import pytest

from restamp.demo.binaries import CACHE_VARIABLE, install
from restamp.errors import UserError


def test_a_failed_install_names_its_cause_and_is_not_cached(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))

    # A malformed version fails before anything is fetched.
    with pytest.raises(UserError, match=r"cannot install etcd==3\.\.4 .*\(.*version.*\)"):
        install(["etcd==3..4"])

    assert not list(tmp_path.glob("*/.complete"))
    assert "rattler" not in sys.modules, "its threads can crash this process when it exits"
