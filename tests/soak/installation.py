"""Two replicas, kept running and in service as a kubelet and a Service would keep them."""

import itertools
import json
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from restamp.sandbox.processes import wait_for
from restamp.sandbox.replica import Replica
from tests.soak.leaks import leaks

NAMESPACE = "restamp-system"


class Installation:
    def __init__(self, cluster, network, violations):
        self._cluster, self._network, self._violations = cluster, network, violations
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
            Replica(plane, "--settle=100ms", url, kubeconfig=self._kubeconfig) for _ in range(2)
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
                    stale.update({s.labels["reason"]: int(s.value) for s in family.samples})
        return stale

    def check_logs(self):
        for replica in self.replicas:
            log = replica.log.read_text()
            self._violations += leaks("a log", log)
            if any(token in log for token in (self._token, *self._network.expired_tokens)):
                self._violations.append("a token is in a log")
            crashes = re.findall(r'^.*(?:"level": "error"|Traceback|is a bug).*$', log, re.M)
            self._violations += [f"logged: {json.dumps(line)}" for line in crashes[:5]]

    def resident_mib(self):
        """Of the first replica, which the later rounds do not kill. None without /proc."""
        with suppress(OSError, TypeError):
            status = Path(f"/proc/{self.replicas[0].process.popen.pid}/status").read_text()
            return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024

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
