"""Two replicas, kept running and in service as a kubelet and a Service would keep them."""

import itertools
import json
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from restamp.demo.processes import wait_for
from restamp.demo.replica import ReplicaProcess
from tests.soak.cluster import EXTRA_KINDS
from tests.soak.leaks import leaks
from tests.support.command import restamp_main

NAMESPACE = "restamp-system"
_SETTINGS = {
    "RESTAMP_EXTRA_KINDS": EXTRA_KINDS,
    "RESTAMP_EVICT_PODS": "true",
    "RESTAMP_PATCH_PODS": "true",
    "RESTAMP_SNAPSHOT_GRACE": "20s",
}
_SAMPLE_EVERY = 4


class Installation:
    def __init__(self, cluster, network, model):
        self._cluster, self._network, self._violations = cluster, network, model.violations
        self.memory_samples, self._looks = [], itertools.count()
        self._lifetimes = itertools.count(7200)
        # Those that a fault has killed or stopped.
        self.down = set()
        self._starting, self.starts = set(), 0

    def __enter__(self):
        plane = self._cluster.plane
        plane.kubectl("create", "serviceaccount", "restamp", "--namespace=default")
        binding = ("--clusterrole=cluster-admin", "--serviceaccount=default:restamp")
        plane.kubectl("create", "clusterrolebinding", "restamp", *binding)
        self._token = self._new_token()
        self._kubeconfig = self._network.kubeconfig(self._token)
        url = f"--webhook-url=https://127.0.0.1:{self._network.webhook_port}"
        self.replicas = [
            ReplicaProcess(
                plane, "--settle=100ms", url, kubeconfig=self._kubeconfig, environment=_SETTINGS
            )
            for _ in range(2)
        ]
        self._http = httpx.Client(trust_env=False, timeout=30)
        for replica in self.replicas:
            self._launch(replica)
        return self

    def __exit__(self, *_):
        self._http.close()
        for replica in self.replicas:
            replica.process.stop()

    def tend(self):
        """Returns whether both are in service."""
        if next(self._looks) % _SAMPLE_EVERY == 0 and self.replicas[0] not in self._starting:
            self.memory_samples += filter(None, [self._resident_mib()])
        for replica in set(self.replicas) - self.down:
            if (status := replica.process.popen.poll()) is not None:
                # One that cannot reach the API server as it starts is meant to give up.
                if replica not in self._starting:
                    self._violations.append(f"a replica ended by itself with status {status}")
                self._launch(replica)
            elif replica.port not in self._network.backends:
                with suppress(httpx.TransportError):
                    if self._http.get(f"{replica.metrics_url}/readyz", timeout=0.05).is_success:
                        self._starting.discard(replica)
                        self._network.backends.add(replica.port)
                        self._network.drop_connections()  # or it would get no share of them
        return len(self._network.backends) == len(self.replicas)

    def wait_until_ready(self):
        wait_for(self.tend, "both replicas to be ready", 120)

    def kill(self, replica):
        self.scrape()
        self.down.add(replica)
        replica.process.stop()
        self._starting.add(replica)
        self._network.withdraw(replica.port)

    def status(self, namespace):
        return self._ask("status", "-n", namespace)

    def readers(self, source, key):
        keys = [f"--key={key}"] if key else []
        return self._ask("status", str(source).lower(), "-n", source.namespace, *keys)

    def wait(self, namespace, *targets):
        """The items of a `wait` that looks once, if it succeeds."""
        done = self._run("wait", *targets, "-n", namespace, "--timeout=0")
        return [] if done.returncode else json.loads(done.stdout)["items"]

    def wait_for_source(self, source, key):
        """Its last line."""
        keys = [f"--key={key}"] if key else []
        done = self._run("wait", str(source).lower(), "-n", source.namespace, *keys, "--timeout=0")
        return json.loads(done.stdout)["message"]

    def wait_until_led(self):
        def is_led():
            pages = (self._http.get(f"{r.metrics_url}/metrics").text for r in self.replicas)
            return any("\nrestamp_leader 1" in page for page in pages)

        wait_for(is_led, "a leader", 120)

    def leader(self):
        own = self._cluster.within(NAMESPACE)
        holders = [lease["spec"].get("holderIdentity", "") for lease in own.all("Lease")]
        return max(self.replicas, key=lambda r: any(h.endswith(f":{r.port}") for h in holders))

    def expire_token(self):
        self._network.expired_tokens.add(self._token)

    def renew_token(self):
        old, self._token = self._token, self._new_token()
        renewed = self._kubeconfig.with_suffix(".next")
        renewed.write_text(self._kubeconfig.read_text().replace(old, self._token))
        renewed.replace(self._kubeconfig)

    def scrape(self):
        """Stale workloads by reason. The pages are searched for leaks on the way."""
        stale = Counter()
        for replica in set(self.replicas) - self.down - self._starting:
            page = self._http.get(f"{replica.metrics_url}/metrics").text
            self._violations += leaks("the metrics", page)
            for family in text_string_to_metric_families(page):
                if family.name == "restamp_stale_workloads":
                    for sample in family.samples:
                        stale[sample.labels["reason"]] += int(sample.value)
                elif family.name == "restamp_would_roll_workloads":
                    stale["WouldRoll"] += int(sum(sample.value for sample in family.samples))
        return stale

    def check_logs(self):
        for replica in self.replicas:
            log = replica.log.read_text()
            self._violations += leaks("a log", log)
            if any(token in log for token in (self._token, *self._network.expired_tokens)):
                self._violations.append("a token is in a log")
            crashes = re.findall(r'^.*(?:"level": "error"|Traceback|is a bug).*$', log, re.M)
            self._violations += [f"logged: {json.dumps(line)}" for line in crashes[:5]]

    def _resident_mib(self):
        """Of the first replica, which the later rounds do not kill. None without /proc."""
        with suppress(OSError, TypeError):
            status = Path(f"/proc/{self.replicas[0].process.popen.pid}/status").read_text()
            return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024

    def _run(self, *words):
        kubeconfig = f"--kubeconfig={self._cluster.plane.kubeconfig}"
        done = restamp_main(*words, kubeconfig, "-o", "json", code=None)
        self._violations += leaks("a command's output", done.stdout + done.stderr)
        return done

    def _ask(self, *words):
        done = self._run(*words)
        if done.returncode and "does not exist" in done.stderr:
            return []
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["items"]

    def _launch(self, replica):
        self._network.withdraw(replica.port)
        self._starting.add(replica)
        self.starts += 1
        replica.launch()

    def _new_token(self):
        space = self._cluster.within("default")
        request = {"spec": {"expirationSeconds": next(self._lifetimes)}}
        path = f"{space.path('ServiceAccount', 'restamp')}/token"
        return space.send("POST", path, request)["status"]["token"]
