"""Alerts, the dashboard and notifications."""

import json
import os
import re
import shutil
import ssl

import pytest
import yaml
from aiohttp import web
from prometheus_client import CollectorRegistry, Counter
from prometheus_client.parser import text_string_to_metric_families

from restamp.demo.processes import run, wait_for
from restamp.features.notify.formats import Notification, body
from restamp.metrics import Metrics, SparseGauge
from restamp.model.conditions import Reason
from tests.support import objects as o
from tests.support.api import metric, probe
from tests.support.command import restamp_main
from tests.support.servers import Server
from tools.generate import ROOT
from tools.manifests import render
from tools.monitoring import ALERTS

RULES = ROOT / "manifests/chart/alerts.yaml"
DASHBOARD = json.loads((ROOT / "manifests/monitoring/dashboard.json").read_text())
QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]


@pytest.fixture
def promtool():
    """conda-forge has none, so it is the one program that the sandbox cannot bring."""
    if not (found := shutil.which("promtool")) and not os.environ.get("CI"):
        pytest.skip("promtool is not on PATH")
    return found


def sparse_samples(name):
    for each in vars(Metrics(CollectorRegistry())).values():
        if isinstance(each, SparseGauge | Counter) and each.describe()[0].name == name:
            if isinstance(each, Counter):
                each.labels(*each._labelnames).inc()
            else:
                each.read = lambda: {("a", "b"): 1}
            return each.collect()[0].samples
    return []


@pytest.mark.slow
def test_each_alert_links_to_a_section_that_says_what_to_run():
    page = (ROOT / "docs/on-call.md").read_text()
    assert page.startswith("# Be on call\n\n## Stop all rollouts\n\n```sh\nkubectl annotate")
    sections = {part.split()[0].lower(): part for part in page.split("\n### ")}
    objects = render({"serviceMonitor": {"alerts": True, "runbookUrl": "https://wiki.test/a"}})
    (rules,) = (x["spec"]["groups"][0]["rules"] for x in objects if x["kind"] == "PrometheusRule")
    assert len(rules) == len(ALERTS)
    for rule in rules:
        place, _, anchor = rule["annotations"]["runbook_url"].partition("#")
        assert (place, "```sh" in sections[anchor]) == ("https://wiki.test/a", True)


@pytest.mark.slow
def test_every_query_parses_and_names_metrics_and_labels_that_a_real_server_has(
    ns, restamp, promtool, tmp_path
):
    ns.barrier()
    labels = {}
    for family in text_string_to_metric_families(probe(restamp, "/metrics").text):
        # A gauge by namespace has no sample while all is well, nor a counter before it counts.
        for sample in family.samples or sparse_samples(family.name):
            labels.setdefault(sample.name, set()).update(sample.labels)
    for query in QUERIES + [alert[1] for alert in ALERTS]:
        groups = " ".join(re.findall(r"by \((.*?)\)", query) + re.findall(r"{(\w+)", query))
        for name in re.findall(r"restamp_\w+", query):
            # Prometheus adds the namespace.
            assert set(re.findall(r"\w+", groups)) <= labels[name] | {"namespace"}
        for reasons in re.findall(r'reason[=!~]+"(.*?)"', query):
            assert set(reasons.split("|")) <= set(Reason)
    rules = [{"record": f"panel{number}", "expr": query} for number, query in enumerate(QUERIES)]
    (tmp_path / "panels.yaml").write_text(
        yaml.safe_dump({"groups": [{"name": "a", "rules": rules}]})
    )
    assert run([promtool, "check", "rules", RULES, tmp_path / "panels.yaml"])


@pytest.mark.slow
def test_each_alert_fires_for_its_trouble_and_not_before(promtool, tmp_path):
    # The series, its value when all is well and when not, and the labels that the alert keeps.
    team = {"workload_namespace": "shop"}

    def of_team(name, reason):
        return f'namespace_{name}{{workload_namespace="shop", reason="{reason}"}}'

    cases = {
        "RestampWebhookUnreachable": ('stale_workloads{reason="WebhookUnreachable"}', 0, 1, {}),
        "RestampNoLeader": ("leader", 1, 0, {}),
        "RestampStaleTooLong": (
            of_team("stale_oldest_seconds", "TouchFailed"),
            9,
            4000,
            team | {"reason": "TouchFailed"},
        ),
        "RestampHeldTooLong": (
            of_team("stale_oldest_seconds", "Held"),
            4000,
            700000,
            team | {"reason": "Held"},
        ),
        "RestampReleaseStopped": (
            'namespace_stopped_releases{workload_namespace="shop"}',
            0,
            1,
            team,
        ),
        "RestampFlapping": (of_team("stale_workloads", "Flapping"), 0, 1, team),
        "RestampCertificateExpiring": ("certificate_expiry_timestamp_seconds", 900000, 90000, {}),
        "RestampPodCertificateExpiring": (
            'pod_certificate_expiry_timestamp_seconds{workload_namespace="shop"}',
            900000,
            90000,
            team,
        ),
        "RestampWatchFailing": ('watch_failing_seconds{resource="x"}', 0, 400, {"resource": "x"}),
    }
    tests = []
    for name, _, _, severity, summary in ALERTS:
        series, well, unwell, labels = cases[name]
        firing = {
            "exp_labels": labels | {"severity": severity},
            "exp_annotations": {
                "summary": summary,
                "runbook_url": f"docs/on-call.md#{name.lower()}",
            },
        }
        values = f"{well}+0x30 {unwell}+0x30"
        checks = [
            {"eval_time": "29m", "alertname": name, "exp_alerts": []},
            {"eval_time": "59m", "alertname": name, "exp_alerts": [firing]},
        ]
        given = [{"series": f"restamp_{series}", "values": values}]
        tests.append({"interval": "1m", "input_series": given, "alert_rule_test": checks})
    (tmp_path / "test.yaml").write_text(
        yaml.safe_dump({"rule_files": [str(RULES)], "tests": tests})
    )
    assert "SUCCESS" in run([promtool, "test", "rules", tmp_path / "test.yaml"])


def promtool_test(promtool, folder, rules, series, **checks):
    given = [{"series": f"restamp_{name}", "values": values} for name, values in series.items()]
    tests = [{"interval": "1m", "input_series": given} | checks]
    (folder / "test.yaml").write_text(yaml.safe_dump({"rule_files": [str(rules)], "tests": tests}))
    assert "SUCCESS" in run([promtool, "test", "rules", folder / "test.yaml"])


def firing_in(alert, time, *namespaces):
    query = f'count by (namespace) (ALERTS{{alertname="{alert}", alertstate="firing"}})'
    samples = [{"labels": f'{{namespace="{name}"}}', "value": 1} for name in namespaces]
    return {"expr": query, "eval_time": time, "exp_samples": samples}


@pytest.mark.slow
def test_the_certificate_alert_goes_by_the_lifetime(promtool, tmp_path):
    # Days in all, and days left.
    cases = {"renewing": (7, 2.3), "late": (7, 1.5), "long": (90, 8), "long-late": (90, 6)}
    series = {}
    for name, days in cases.items():
        for gauge, value in zip(("lifetime", "expiry_timestamp"), days, strict=True):
            series[f'certificate_{gauge}_seconds{{namespace="{name}"}}'] = f"{value * 86400}+0x30"
    checks = [firing_in("RestampCertificateExpiring", "20m", "late", "long-late")]
    promtool_test(promtool, tmp_path, RULES, series, promql_expr_test=checks)


@pytest.mark.slow
def test_shards_are_summed_and_none_silences_another(promtool, tmp_path):
    series = {
        'leader{namespace="well"}': "1+0x90",
        'leader{namespace="leaderless"}': "0+0x90",
        'leader{namespace="gone"}': "1 1 stale",
        'managed_workloads{namespace="well", pod="a"}': "5",
        'managed_workloads{namespace="well", pod="b"}': "5",
        'managed_workloads{namespace="gone"}': "2",
    }
    total = {"expr": QUERIES[0], "eval_time": "1m", "exp_samples": [{"labels": "{}", "value": 7}]}
    checks = [total, firing_in("RestampNoLeader", "20m", "leaderless", "gone")]
    promtool_test(promtool, tmp_path, RULES, series, promql_expr_test=checks)

    objects = render({"serviceMonitor": {"enabled": True, "alerts": True}}, "gone")
    (rule,) = (obj for obj in objects if obj["kind"] == "PrometheusRule")
    (tmp_path / "own.yaml").write_text(yaml.safe_dump(rule["spec"]))
    checks = [firing_in("RestampNoLeader", time, "leaderless", "gone") for time in ("20m", "80m")]
    promtool_test(promtool, tmp_path, tmp_path / "own.yaml", series, promql_expr_test=checks)


class Chat(Server):
    def __init__(self, *first_answers):
        self.first_answers, self.messages = list(first_answers), []

    async def handle(self, request):
        answer = self.first_answers.pop(0) if self.first_answers else 200
        if answer == "hang":
            await self.loop.create_future()
        if answer == 200:
            self.messages.append(await request.json())
        return web.Response(status=answer)


@pytest.mark.slow
def test_rollouts_and_failures_are_posted_with_retries_and_the_url_is_never_logged(start, space):
    with Chat(500) as chat:
        url = f"http://127.0.0.1:{chat.port}/hunter2"
        replica = start(environment={"RESTAMP_NOTIFY_URL": url})
        space.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
        space.wait_recorded("web")
        space.set_secret("db", a="2")
        space.wait_rollouts("web", 1)
        space.delete("db", "Secret")

        def reasons():
            events = (event for message in chat.messages for event in message["events"])
            return [e["reason"] for e in events if e["namespace"] == space.name]

        wait_for(lambda: len(reasons()) == 2, "two notifications")
        assert reasons() == ["ConfigChanged", "SourceMissing"]
        assert "Secret/db changed (key a by " in str(chat.messages)
    assert "HTTP 500" in replica.log.read_text()
    assert "hunter2" not in replica.log.read_text()


@pytest.mark.parametrize("is_trusted", [True, False])
@pytest.mark.slow
def test_an_https_sink_is_checked_against_the_systems_roots(start, space, plane, is_trusted):
    chat = Chat()
    chat.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    chat.tls.load_cert_chain(plane.folder / "tls.crt", plane.folder / "tls.key")
    with chat:
        roots = {"SSL_CERT_FILE": str(plane.ca_file)} if is_trusted else {}
        url = f"https://127.0.0.1:{chat.port}/"
        replica = start(environment={"RESTAMP_NOTIFY_URL": url} | roots)
        space.barrier()
        wait_for(lambda: chat.messages or "CertificateError" in replica.log.read_text(), "a post")
    assert bool(chat.messages) == is_trusted


@pytest.mark.slow
def test_a_team_is_notified_and_a_key_without_a_url_is_named(start, space, tmp_path):
    with Chat() as chat:
        (tmp_path / "team-a").write_text(f"http://127.0.0.1:{chat.port}/hunter2\n")
        (tmp_path / "team-b").write_text("chat.test/hunter2")
        replica = start(f"--notify-folder={tmp_path}")
        space.kubectl("annotate", "namespace", space.name, "restamp.dev/notify=team-a")
        space.barrier()
        wait_for(lambda: chat.messages, "the post")
    assert {event["namespace"] for event in chat.messages[0]["events"]} == {space.name}
    assert metric(replica, "restamp_namespace_rollouts_total", workload_namespace=space.name) == 1
    said = restamp_main("doctor", f"--kubeconfig={space.plane.kubeconfig}", "-n", space.name).stdout
    assert "team-b is not used" in said
    assert "hunter2" not in said + replica.log.read_text()


@pytest.mark.slow
def test_reloaders_variables_work_and_a_hanging_sink_holds_up_no_rollout(start, space):
    with Chat("hang") as chat:
        theirs = {
            "ALERT_ON_RELOAD": "true",
            "ALERT_SINK": "slack",
            "ALERT_WEBHOOK_URL": f"http://127.0.0.1:{chat.port}/\n",
            "ALERT_ADDITIONAL_INFO": "in <prod>",
        }
        replica = start(environment=theirs)
        space.barrier()
        wait_for(lambda: not chat.first_answers, "the post that hangs")
        space.barrier()
        wait_for(lambda: metric(replica, "restamp_notifications_total", result="sent"), "the retry")
        assert chat.messages[0]["text"].startswith(
            "restamp in &lt;prod&gt;\nConfigChanged Deployment"
        )


@pytest.mark.parametrize("sink", ["slack", "teams", "gchat"])
@pytest.mark.slow
def test_messages_are_bounded_and_names_are_no_markup(sink):
    rollout = Notification("Deployment", "shop", "web", "ConfigChanged", "Secret/db changed", False)
    hostile = rollout._replace(message="written by <!channel> <users/all>", is_warning=True)
    message = json.dumps(body(sink, [rollout] * 500 + [hostile], ""))
    assert "and 481 more" in message
    if sink == "teams":
        assert (
            '"type": "TextRun", "text": "ConfigChanged Deployment shop/web: written by <' in message
        )
    else:
        assert "&lt;!channel&gt;" in message
        assert "<" not in message
