import argparse
import gc
import json
import sys
import time
from collections import Counter

from tests.sim.histories.play import play
from tests.soak.model.limits import ceilings, past_ceilings

parser = argparse.ArgumentParser("python -m tests.sim.histories", description="Seeded histories.")
parser.add_argument("--first", type=int, default=0, help="the first seed")
parser.add_argument("--count", type=int, default=2000)
asked = parser.parse_args()

# A history makes much garbage, and the libraries none.
gc.freeze()
gc.set_threshold(50_000)
began, operations, violations = time.monotonic(), 0, {}
totals = {part: Counter() for part in ("faults", "seen", "allowed")}
for seed in range(asked.first, asked.first + asked.count):
    report = play(seed)
    gc.collect()
    operations += report["operations"]
    for part, total in totals.items():
        total.update(report[part])
    if report["violations"]:
        violations[seed] = report["violations"]
        print(f"seed {seed}, in {report['evidence']}: {report['violations'][0]}", file=sys.stderr)
if too_many := past_ceilings(totals["allowed"], operations):
    violations["all"] = too_many
totals["ceilings"] = ceilings(operations)
summary = {"seconds": round(time.monotonic() - began), "histories": asked.count}
print(
    json.dumps(summary | {"operations": operations, **totals, "violations": violations}, indent=2)
)
sys.exit(bool(violations))
