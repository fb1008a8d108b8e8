"""What is passed on of the real API server's refusal of a Secret: the cause, and no value."""

import asyncio

import pytest

from restamp.demo.binaries import kubernetes_version
from restamp.demo.processes import wait_for
from restamp.errors import ApiError
from restamp.kube.client import connect
from restamp.kube.login import Credentials
from tests.support import objects as o

SECRET = o.secret("db", password="hunter2")


def refusal_of(kubeconfig, path):
    async def send():
        async with connect(Credentials(str(kubeconfig))) as client:
            try:
                await client.request("POST", path, SECRET, {"dryRun": "All"})
            except ApiError as error:
                return str(error)

    return wait_for(lambda: asyncio.run(send()), "a refusal")


def test_a_missing_permission_or_namespace_is_named(space, plane):
    space.kubectl("create", "serviceaccount", "weak")
    weak = plane.write_kubeconfig("weak", space.kubectl("create", "token", "weak").stdout.strip())
    assert 'cannot create resource "secrets"' in refusal_of(weak, space.path("Secret"))
    nowhere = space.within("nowhere").path("Secret")
    assert refusal_of(plane.kubeconfig, nowhere) == 'namespaces "nowhere" not found'


def test_a_quota_is_named(space, plane):
    full = {"hard": {"secrets": "0"}, "used": {"secrets": "0"}}
    space.create(
        {"kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": full["hard"]}}
    )
    space.patch("q/status", {"status": full}, "ResourceQuota")
    assert "exceeded quota: q" in refusal_of(plane.kubeconfig, space.path("Secret"))


@pytest.mark.skipif(kubernetes_version().startswith("1.29"), reason="it has no admission policies")
def test_a_policy_that_quotes_the_value_is_only_named(space, plane):
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"]}
    here = {"matchLabels": {"kubernetes.io/metadata.name": space.name}}
    quoting = "'cannot use ' + string(object.data.password)"
    specs = {
        "ValidatingAdmissionPolicy": {
            "matchConstraints": {
                "namespaceSelector": here,
                "resourceRules": [rule | {"operations": ["CREATE"]}],
            },
            "validations": [{"expression": "false", "messageExpression": quoting}],
        },
        "ValidatingAdmissionPolicyBinding": {
            "policyName": space.name,
            "validationActions": ["Deny"],
        },
    }
    common = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": space.name}}
    objects = [common | {"kind": kind, "spec": spec} for kind, spec in specs.items()]
    space.kubectl("create", "-f-", objects=objects)

    passed_on = refusal_of(plane.kubeconfig, space.path("Secret"))

    said = space.http.post(space.path("Secret"), json=SECRET).json()["message"]
    space.kubectl("delete", "-f-", objects=objects)
    assert said == f"{passed_on}: cannot use aHVudGVyMg=="
    assert passed_on.endswith(f"with binding '{space.name}' denied request")
