import json
import os
import subprocess
import sys

from restamp.sandbox.processes import wait_for


def restamp_cli(*arguments, objects=None, stdin=b"", code=0, variables=None):
    """Runs the real command. It sees no kubeconfig but one that the arguments name."""
    if objects is not None:
        stdin = "\n---\n".join(map(json.dumps, objects)).encode()
    done = subprocess.run(
        [sys.executable, "-m", "restamp", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env=os.environ | {"KUBECONFIG": "/nonexistent"} | (variables or {}),
        timeout=200,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == code, done.stdout + done.stderr
    return done


def items(done):
    return json.loads(done.stdout)["items"]


def as_role(ns, role):
    """The command, for someone who has one default role in one namespace and nothing else."""
    ns.kubectl("create", "serviceaccount", role)
    account = f"--serviceaccount={ns.name}:{role}"
    ns.kubectl("create", "rolebinding", role, f"--clusterrole={role}", account)
    token = ns.kubectl("create", "token", role).stdout.strip()
    kubeconfig = ns.plane.write_kubeconfig(f"{ns.name}-{role}", token)
    who = f"--as=system:serviceaccount:{ns.name}:{role}"
    can_list = ("auth", "can-i", "list", "deployments", who)
    wait_for(lambda: ns.kubectl(*can_list, check=False).returncode == 0, "the role")

    def run(*arguments, **options):
        return restamp_cli(*arguments, f"--kubeconfig={kubeconfig}", "-n", ns.name, **options)

    return run
