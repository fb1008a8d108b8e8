import argparse
import json
import sys
from functools import partial

from tests.soak.runner import soak

parser = argparse.ArgumentParser("python -m tests.soak", description="See docs/reliability.md.")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--operations", type=int, default=10_000, help="writes that change something")
parser.add_argument("--faults", type=int, default=200)
parser.add_argument("--go-on", type=int, default=0, help="past this many violations")
asked = parser.parse_args()
say = partial(print, file=sys.stderr)
report = soak(asked.seed, asked.operations, asked.faults, say, asked.go_on)
print(json.dumps(report, indent=2))
sys.exit(bool(report["violations"]))
