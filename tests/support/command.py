import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

import yaml

from restamp.cli.common.installation import installation
from restamp.cli.main import main
from restamp.demo.processes import wait_for
from restamp.features.templates import template
from restamp.model.kinds.table import BUILT_IN_KINDS, CORE_KINDS
from tools.generate import ROOT

_NO_CLUSTER = {"KUBECONFIG": "/nonexistent"}


def restamp_cli(*arguments, objects=None, stdin=b"", code=0, variables=None):
    """Runs the real command. It sees no kubeconfig but one that the arguments name."""
    done = subprocess.run(
        [sys.executable, "-m", "restamp", *map(str, arguments)],
        input=stdin if objects is None else _documents(objects),
        capture_output=True,
        env=os.environ | _NO_CLUSTER | (variables or {}),
        timeout=200,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == code, done.stdout + done.stderr
    return done


def restamp_main(*arguments, objects=(), code=0, variables=None):
    """As `restamp_cli`, but in this process, which saves a second of imports.

    It replaces the standard streams and the environment, so only one can run at a time.
    """
    command = ["restamp", *map(str, arguments)]
    stdin = io.TextIOWrapper(io.BytesIO(_documents(objects)))
    installation.cache_clear()
    with (
        patch.multiple(sys, argv=command, stdin=stdin),
        patch.dict(os.environ, _NO_CLUSTER | (variables or {})),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
    ):
        found = _exit_code()
    installation.cache_clear()
    assert code in (None, found), out.getvalue() + err.getvalue()
    return subprocess.CompletedProcess(command, found, out.getvalue(), err.getvalue())


def _exit_code():
    try:
        main()
    except SystemExit as ended:
        return ended.code or 0
    raise AssertionError("the command did not exit")


def _documents(objects):
    return "\n---\n".join(map(json.dumps, objects)).encode()


def items(done):
    return json.loads(done.stdout)["items"]


STATUSES_READER = {
    "apiGroups": ["restamp.dev"],
    "resources": ["sourcestatuses", "workloadstatuses"],
    "verbs": ["get", "list"],
}
# A CRD's chart adds this to the default roles. Another test may have installed the CRD without it.
LISTS_OTHER_KINDS = [
    {"apiGroups": [kind.group], "resources": [kind.resource], "verbs": ["list"]}
    for kind in BUILT_IN_KINDS
    if kind not in CORE_KINDS
] + [{"apiGroups": ["example.com"], "resources": ["*"], "verbs": ["list"]}]
_CUSTOM_READER = {
    "apiVersion": "rbac.authorization.k8s.io/v1",
    "kind": "Role",
    "metadata": {"name": "custom"},
    "rules": [
        {
            "apiGroups": [template.KIND.group],
            "resources": [template.KIND.resource],
            "verbs": ["list"],
        },
        STATUSES_READER,
        *LISTS_OTHER_KINDS,
    ],
}


def _let_anyone_get_the_lease(ns):
    """With the chart's own role and binding."""
    installed = yaml.safe_load_all((ROOT / "manifests/install.yaml").read_text())
    objects = [obj for obj in installed if obj and obj["metadata"]["name"] == "restamp-lease-view"]
    assert len(objects) == 2
    ns.within("restamp-system").kubectl("apply", "-f-", objects=objects)


def as_role(ns, role):
    """The command, for someone who has one default role in one namespace and nothing else."""
    ns.create({"kind": "ServiceAccount", "metadata": {"name": role}})
    ns.apply(_CUSTOM_READER)
    subjects = [{"kind": "ServiceAccount", "name": role, "namespace": ns.name}]
    for kind, name in (("Role", "custom"), ("ClusterRole", role)):
        binding = {"kind": "RoleBinding", "metadata": {"name": f"{role}-{name}"}}
        ns.create(binding | {"roleRef": {"kind": kind, "name": name}, "subjects": subjects})
    _let_anyone_get_the_lease(ns)
    kubeconfig = ns.plane.write_kubeconfig(f"{ns.name}-{role}", ns.token(role))
    account = f"system:serviceaccount:{ns.name}:{role}"
    wait_for(lambda: ns.allows(account, "list", "apps", "deployments"), "the role")

    def run(*arguments, runner=restamp_main, **options):
        return runner(*arguments, f"--kubeconfig={kubeconfig}", "-n", ns.name, **options)

    return run
