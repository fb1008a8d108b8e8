"""`make neighbours`: fetches the programs, then runs pytest where there is no network."""

import os
import sys

from restamp.demo.binaries import program
from restamp.errors import UserError
from tests.neighbours.programs import PACKAGES, packaged

# Every Service's address is local, so the API server finds restamp where the chart says it is.
NETWORK = 'ip link set lo up && ip address add 10.96.0.0/16 dev lo && exec "$@"'

try:
    for name in ("kube-apiserver", "helm3", "helm4"):
        program(name)
    for name in PACKAGES:
        packaged(name)
except UserError as error:
    sys.exit(f"restamp: {error}")
pytest = [sys.executable, "-m", "pytest", "-o", "testpaths=tests/neighbours", *sys.argv[1:]]
os.execvp("unshare", ["unshare", "--map-root-user", "--net", "sh", "-c", NETWORK, "sh", *pytest])
