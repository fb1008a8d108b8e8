"""ConfigTemplates on the real API server."""

import base64
import json
import time

import pytest

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.command import items, restamp_main
from tests.support.crds import install_template_crd
from tests.support.servers import refusal

KIND = "ConfigTemplate"
FILES = {"db.json": '{"host": "$(HOST)",\n"password": $(LOGIN_PASSWORD|json)}'}
INPUTS = (o.env("login", "password"), o.env_from("settings", "configMap"))


@pytest.fixture(autouse=True)
def crd(cluster):
    install_template_crd(cluster)


def create_example(ns):
    ns.create(o.secret("login", password='hunter"2'), o.config_map("settings", HOST="db"))
    ns.create(o.config_template("db", FILES, *INPUTS))
    return wait_ready(ns, "db", "Rendered")


def wait_ready(ns, name, reason):
    def condition():
        stored = ns.get(name, KIND)
        (found,) = stored.get("status", {}).get("conditions", [{}])
        is_fresh = found.get("observedGeneration") == stored["metadata"]["generation"]
        return is_fresh and found["reason"] == reason and found

    return wait_for(condition, f"{name} to be {reason}")


def output(ns, name="db"):
    if not ns.exists(name, "Secret") or "db.json" not in (
        data := ns.get(name, "Secret").get("data", {})
    ):
        return None
    return json.loads(base64.b64decode(data["db.json"]))


def test_the_example_renders_and_one_edit_rolls_once_even_with_no_settle_time(start, space):
    replica, ns = start("--settle=0"), space
    assert create_example(ns)["status"] == "True"
    assert output(ns) == {"host": "db", "password": 'hunter"2'}
    assert ns.kubectl("get", "configtemplates").stdout.split()[6:10] == [
        "db",
        "True",
        "Secret",
        "db",
    ]
    ns.create(o.config_template("outer", {"f": "$(db.json)"}, o.env_from("db")))
    wait_ready(ns, "outer", "Rendered")
    ns.create(o.workload("web", o.volume("db")))
    ns.create(o.workload("both", o.volume("outer"), o.env_from("login")))

    ns.set_secret("login", password="second")
    ns.expect(web=1, both=1)
    ns.set_config_map("settings", UNUSED="1")
    ns.expect(web=1, both=1)
    replica.process.stop()
    ns.set_secret("login", password="third")
    replica.launch()
    ns.expect(web=2, both=2)
    assert output(ns)["password"] == "third"


def test_the_outputs_kind_and_name_can_change_and_it_goes_with_its_template(ns):
    ns.create(o.config_template("db", {"a": "1"}))
    wait_ready(ns, "db", "Rendered")
    assert ns.get("db", "ConfigMap")["data"] == {"a": "1"}
    ns.patch("db", {"spec": {"output": {"kind": "Secret", "name": "other"}}}, KIND)
    wait_ready(ns, "db", "Rendered")
    assert (ns.exists("db", "ConfigMap"), ns.get("other", "Secret")["data"]) == (
        False,
        {"a": "MQ=="},
    )
    ns.delete("db", KIND)
    wait_for(lambda: not ns.exists("other", "Secret"), "Kubernetes to collect it", 120)


@pytest.mark.parametrize(
    ("spec", "reason", "words"),
    [
        ({"files": {"db.json": "a\n$(PASWORD)"}}, "UnknownName", 'db.json:2: "PASWORD" is not'),
        ({"varsFrom": [{"secretRef": {"name": "gone"}}]}, "InputMissing", "Secret/gone does not"),
        ({"varsFrom": [{"secretRef": {"name": "db"}}]}, "Cycle", "reads its own output"),
        (
            {"files": {"big": "$(LOGIN_PASSWORD|base64|base64)" + "$(HOST)" * 9}},
            "TooLarge",
            "big:1:",
        ),
        ({"output": {"kind": "ConfigMap"}}, "BadOutput", "the output must be one"),
    ],
    ids=["name", "input", "cycle", "size", "kind"],
)
def test_a_fault_keeps_the_last_good_output_and_is_shown(ns, restamp, spec, reason, words):
    create_example(ns)
    if reason == "TooLarge":
        ns.set_config_map("settings", HOST="h" * 200_000)
        wait_for(lambda: len(output(ns)["host"]) > 2, "the long value")
    good = ns.get("db", "Secret")
    ns.patch("db", {"spec": spec}, KIND)

    condition = wait_ready(ns, "db", reason)

    assert (condition["status"], words in condition["message"]) == ("False", True)
    assert words in ns.kubectl("get", "configtemplates").stdout
    assert ns.wait_event("db", reason) == [condition["message"]]
    assert (ns.get("db", "Secret"), ns.exists("db", "ConfigMap")) == (good, False)
    assert "hunter" not in json.dumps([ns.all(KIND), ns.all("Event")]) + restamp.log.read_text()


def test_a_workload_behind_a_failing_template_is_not_called_current(ns, plane):
    def cli(*arguments, **options):
        return restamp_main(
            *arguments, f"--kubeconfig={plane.kubeconfig}", "-n", ns.name, **options
        )

    create_example(ns)
    ns.create(o.config_template("outer", {"f": "$(db.json)"}, o.env_from("db")))
    wait_ready(ns, "outer", "Rendered")
    # This one has never written the ConfigMap that it names, so it holds up nobody.
    ns.create(o.config_template("settings", {"a": "1"}))
    wait_ready(ns, "settings", "OutputExists")
    ns.create(o.workload("web", o.volume("outer"), replicas=0))
    ns.create(o.workload("other", o.volume("settings", "configMap"), replicas=0))
    cli("wait", "--timeout=0")

    ns.patch("login", {"data": {"password": None}}, "Secret")
    wait_ready(ns, "db", "InputMissing")

    other, web = items(cli("status", "-ojson"))
    assert (other["status"], web["status"]) == ("current", "blocked")
    assert web["detail"].endswith("waits for ConfigTemplate/db: Secret/login has no key password")
    cli("wait", "--timeout=0", code=3)


@pytest.mark.slow
def test_a_refusal_is_never_quoted_and_is_retried_with_back_off(start, proxy, space):
    async def deny(request):
        if (request.method, request.path) != ("POST", space.path("Secret")):
            return None
        attempts.append(time.monotonic())
        denial = f'admission webhook "p{len(attempts)}" denied the request: hunter2 cannot be used'
        return refusal(400, denial, **{"Retry-After": "1"})

    attempts, proxy.fault = [], deny
    replica = start(kubeconfig=proxy.kubeconfig())
    space.create(o.config_template("db", {"a": "1"}, output={"kind": "Secret"}))
    wait_for(lambda: len(attempts) > 3, "a few attempts")
    assert attempts[3] - attempts[2] >= 1
    assert space.wait_event("db", "RequestFailed") == ['admission webhook "p1" denied the request']
    assert "hunter2" not in json.dumps(space.all(KIND)) + replica.log.read_text()
    proxy.fault = None
    wait_ready(space, "db", "Rendered")


def test_a_kind_that_the_installation_ignores_is_not_written(start, space):
    start("--resources-to-ignore=secrets")
    space.create(o.config_template("db", {"a": "1"}, output={"kind": "Secret"}))
    wait_ready(space, "db", "BadOutput")
    assert not space.exists("db", "Secret")


def test_a_cycle_between_templates_ends_when_either_is_put_right(ns):
    for name, other in ("ab", "ba"):
        ns.create(
            o.config_template(
                name, {"k": "x$(k|default)"}, o.env_from(other, "configMap", optional=True)
            )
        )
    assert "through ConfigTemplate/a" in wait_ready(ns, "b", "Cycle")["message"]
    ns.patch("a", {"spec": {"varsFrom": []}}, KIND)
    wait_ready(ns, "b", "Rendered")
    wait_for(lambda: ns.get("b", "ConfigMap")["data"] == {"k": "xx"}, "the chain")


def test_it_never_overwrites_what_it_did_not_create(ns):
    theirs = ns.create(o.config_map("db", a="theirs"))
    ns.create(o.config_template("db", {"a": "ours"}))
    wait_ready(ns, "db", "OutputExists")
    assert ns.get("db", "ConfigMap") == theirs
    ns.delete("db", "ConfigMap")
    wait_ready(ns, "db", "Rendered")
    ns.create(o.config_template("rival", {"a": "rival"}, output={"name": "db"}))
    wait_ready(ns, "rival", "OutputExists")
    assert ns.get("db", "ConfigMap")["data"] == {"a": "ours"}


def test_edits_to_its_own_output_are_repaired(ns):
    create_example(ns)
    right = ns.get("db", "Secret")
    for damage in (
        lambda: ns.set_secret("db", extra="1"),
        lambda: ns.replace(o.secret("db", other="1")),
        lambda: ns.patch("db", {"data": {"db.json": None}, "immutable": True}, "Secret"),
        lambda: ns.delete("db", "Secret"),
    ):
        damage()
        wait_for(lambda: [s for s in ns.all("Secret") if s.get("data") == right["data"]], "repair")
        owners = ns.get("db", "Secret")["metadata"]["ownerReferences"]
        assert owners == right["metadata"]["ownerReferences"]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"files": {}}, "at least 1 properties"),
        ({"varsFrom": [{"secretRef": {"name": "other/db"}}]}, "should match"),
        ({"varsFrom": [{"secretRef": {"name": "db", "namespace": "other"}}]}, "unknown field"),
        ({"vars": [{"name": "a", "valueFrom": {}}]}, "exactly one of"),
    ],
)
def test_the_schema_refuses(space, spec, words):
    template = o.config_template("db", {"a": "1"})
    template["spec"] |= spec
    assert words in space.kubectl("create", "-f-", objects=[template], check=False).stderr


def test_plan_and_explain_follow_an_input_to_its_workloads(ns, plane):
    def cli(*arguments, **options):
        flags = (f"--kubeconfig={plane.kubeconfig}", "-n", ns.name, "-ojson")
        return restamp_main(*arguments, *flags, **options)

    create_example(ns)
    ns.create(o.workload("web", o.volume("db")))
    planned = cli("plan", "-f-", objects=[o.secret("login", password="hunter3")])
    assert [(i["name"], i["effect"], i["causes"]) for i in items(planned)] == [
        ("web", "roll", {"Secret/db": ["db.json"]})
    ]
    assert "hunter" not in planned.stdout
    assert items(cli("plan", "-f-", objects=[o.secret("login", unused="1")])) == []
    assert (
        len(items(cli("plan", "-f-", objects=[o.config_template("db", {"a": "1"}, *INPUTS)]))) == 1
    )
    (consumer,) = items(cli("explain", "secret/login"))
    assert (consumer["name"], consumer["why"]) == (
        "web",
        "input of ConfigTemplate/db, which feeds Secret/db",
    )


def test_an_orphaned_output_of_release_0_1_is_not_overwritten(ns):
    """That release left no mark on an output but its field manager."""
    ns.create(o.secret("url", a="1"), fieldManager="restamp")
    ns.create(o.secret("db", a="1"), o.workload("web", o.volume("url"), replicas=0))
    ns.create(o.config_template("url", {"a": "new $(a)"}, o.env_from("db")))
    message = wait_ready(ns, "url", "OutputExists")["message"]
    assert message.endswith("annotate it templates.restamp.dev/name=url")
    assert base64.b64decode(ns.get("url", "Secret")["data"]["a"]) == b"1"
