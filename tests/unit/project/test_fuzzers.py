"""CI does not fuzz, so this keeps the targets from falling behind the code."""

import subprocess
import sys

from tools.generate import ROOT

# In a process of its own, since the admission targets keep an event loop open.
_RUN = """
from tests.fuzz.targets import TARGETS
for target, seeds in TARGETS.values():
    target(seeds[0].encode())
"""


def test_each_target_passes_its_first_seed():
    done = subprocess.run([sys.executable, "-c", _RUN], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
