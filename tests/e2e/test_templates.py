"""The worked example of the docs, with a small image in place of PostgreSQL's."""

import yaml

from tests.e2e.pods import busybox, execute, wait_pods
from tests.node.images import RESTAMP
from tests.support import objects as o
from tools.generate import ROOT


def test_a_rendered_file_sits_among_the_images_own_and_follows_its_password(chart, space):
    chart.install(configTemplates={"enabled": True})
    *inputs, db = yaml.safe_load_all((ROOT / "docs/examples/postgresql.yaml").read_text())
    pod = o.template_of(db)["spec"]
    stand_in = o.template_of(busybox("db", script="cat /etc/postgresql.conf > /dev/shm/read"))[
        "spec"
    ]
    # This image has a populated /etc.
    pod["containers"][0] |= stand_in["containers"][0] | {"image": RESTAMP}
    pod["securityContext"] |= stand_in["securityContext"]
    space.create(*inputs, db)

    def look(script):
        (running,) = wait_pods(space, "db", "StatefulSet")
        return execute(
            space, running, "sh", "-c", f"until [ -s /dev/shm/read ]; do :; done; {script}"
        )

    assert "replica:first@primary" in look("cat /dev/shm/read")
    assert look("stat -c '%a %g' /etc/postgresql.conf; ls /etc/passwd") == "440 999\n/etc/passwd"
    space.expect("StatefulSet", db=0)

    space.set_secret("replication", password="it's new")

    space.expect("StatefulSet", db=1)
    assert "replica:it%27s%20new@primary" in look("cat /dev/shm/read")


def test_an_init_container_renders_the_pods_own_name_and_address(ns):
    fields = {"POD": "metadata.name", "IP": "status.podIP"}
    shared = {
        "volumes": [{"name": "out", "emptyDir": {}}],
        "volumeMounts": [{"name": "out", "mountPath": "/out"}],
    }
    web = busybox("web", o.volume("node", "configMap"), shared)
    pod = o.template_of(web)["spec"]
    pod["initContainers"] = [
        pod["containers"][0]
        | {
            "name": "render",
            "image": RESTAMP,
            "command": ["restamp", "render", "-t", "/configmap-node/0", "--to=/out", "--mode=0644"],
            "env": [
                {"name": n, "valueFrom": {"fieldRef": {"fieldPath": f}}} for n, f in fields.items()
            ],
        }
    ]
    ns.create(o.config_map("node", **{"node.conf": "$(POD) at $(IP)"}), web)
    (running,) = wait_pods(ns, "web")
    expected = f"{running['metadata']['name']} at {running['status']['podIP']}"
    assert execute(ns, running, "cat", "/out/node.conf") == expected
