import argparse
import json
import sys

from tests.soak.runner import soak

parser = argparse.ArgumentParser("python -m tests.soak", description="See docs/reliability.md.")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--operations", type=int, default=10_000, help="at least this many")
parser.add_argument("--faults", type=int, default=200)
asked = parser.parse_args()
report = soak(asked.seed, asked.operations, asked.faults, lambda s: print(s, file=sys.stderr))
print(json.dumps(report, indent=2))
sys.exit(bool(report["violations"]))
