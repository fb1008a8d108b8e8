"""Finding what an account may not do."""

import asyncio

from restamp.demo.processes import wait_for
from restamp.kube.access import Permission, lacking
from restamp.kube.client import connect
from restamp.kube.login import Credentials
from restamp.kube.resources import REPLICA_SETS, SECRETS
from tests.support.api import unique


def test_many_namespaces_take_a_review_each_and_one_for_what_is_missing(plane, new_namespace):
    spaces, user = [new_namespace(mode=None) for _ in range(5)], unique("user")
    rules = [
        {"verbs": ["get", "list"], "apiGroups": [""], "resources": ["*"]},
        {
            "verbs": ["*"],
            "apiGroups": ["apps"],
            "resources": ["replicasets"],
            "resourceNames": ["a"],
        },
    ]
    binding = {
        "roleRef": {"kind": "Role", "name": user},
        "subjects": [{"kind": "User", "name": user}],
    }
    for space in spaces[1:]:
        metadata = {"metadata": {"name": user}}
        space.create({"kind": "Role", "rules": rules} | metadata)
        space.create({"kind": "RoleBinding"} | binding | metadata)
    granted = [Permission(verb, SECRETS, s.name) for s in spaces[1:] for verb in ("get", "list")]
    granted.append(Permission("get", REPLICA_SETS, spaces[1].name, "a"))
    missing = [
        Permission("get", SECRETS, spaces[0].name),
        Permission("get", SECRETS),
        Permission("watch", SECRETS, spaces[1].name),
        Permission("get", REPLICA_SETS, spaces[1].name),
    ]

    async def ask():
        requests = []
        async with connect(Credentials(str(plane.kubeconfig), impersonate={"as": user})) as client:
            client.count = lambda *request: requests.append(request)
            found = await lacking(client, granted + missing)
        await asyncio.sleep(0.05)  # TLS connections take a few turns of the loop to close
        return found, len(requests)

    wanted = (missing, len(spaces) + len(missing))
    wait_for(lambda: asyncio.run(ask()) == wanted, "the Roles to take effect", 20)
