"""Keeps the key, the serving certificate and the registration in line with each other."""

import asyncio
import base64
import copy
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

from restamp.errors import ApiError, UserError
from restamp.kube.client import Client, backoff
from restamp.kube.informer import Informer, Seen
from restamp.kube.resources import SECRETS, WEBHOOK_CONFIGURATIONS, Name
from restamp.log import log
from restamp.model import names
from restamp.model.objects import Json, entries, strings
from restamp.stamp.digest import KEY_BYTES, Key
from restamp.webhook.certificates.authority import Certificates, renewed
from restamp.webhook.certificates.tls import CertificateFiles, ServingTls, merged_bundle

Data = dict[str, bytes]

KEY_SECRET = "restamp-key"
TLS_SECRET = "restamp-tls"
# Checking for due certificates and changed files costs no API request.
_CHECK_EVERY = 1.0


class SharedSecret:
    def __init__(self, client: Client, namespace: str, name: str) -> None:
        self._client, self.namespace, self.name = client, namespace, name
        self.data: Data = {}

    async def reconcile(self, revise: Callable[[Data], Data]) -> None:
        """Stores `revise(data)` in the Secret. When replicas race, the first write wins."""
        path = SECRETS.path(self.namespace, self.name)
        while True:
            secret = await self._client.get(path)
            stored = {k: base64.b64decode(v) for k, v in strings(secret or {}, "data").items()}
            # A deleted Secret is restored from memory, so the key and certificates stay the same.
            wanted = revise(stored or self.data)
            if wanted == stored:
                break
            data = {"data": {k: base64.b64encode(v).decode() for k, v in wanted.items()}}
            if secret is None:
                metadata = {"name": self.name, "labels": {names.APP_LABEL: "restamp"}}
                secret = {"metadata": metadata} | data
                written = await self._client.create(SECRETS.path(self.namespace), secret)
            else:
                written = await self._client.replace(path, secret | data)
            if written:
                log.info("wrote Secret", name=self.name)
                break
        self.data = wanted


@dataclass(frozen=True)
class Setup:
    namespace: str
    # The name of the webhook configuration, and of the Service in front of the webhook.
    name: str
    lifetime: timedelta
    files: CertificateFiles | None
    client_ca: Path | None
    # Outside a cluster: where the API server finds us, and the webhooks to register for that.
    url: str | None
    webhooks: Callable[[Json], list[Json]]


class CertificateController:
    def __init__(self, client: Client, setup: Setup) -> None:
        self._client, self._setup = client, setup
        self._key_secret = SharedSecret(client, setup.namespace, KEY_SECRET)
        self._tls_secret = SharedSecret(client, setup.namespace, TLS_SECRET)
        self._certificates = Certificates()
        self._key: Key | None = None
        self._wake = asyncio.Event()
        self._is_registered = False
        self.tls = ServingTls(setup.client_ca)
        self.key_listeners: list[Callable[[], None]] = []

    def key(self) -> Key:
        if self._key is None:
            raise RuntimeError("the key is asked for before it is loaded")
        return self._key

    def problem(self) -> str | None:
        if self.tls.expires < self._client.clock.now():
            return "the serving certificate has expired"
        if not self._is_registered:
            return f"MutatingWebhookConfiguration {self._setup.name} does not exist"
        return None

    def wake(self) -> None:
        self._wake.set()

    async def load(self) -> None:
        """Loads or creates the key and the certificate. Call it before the port opens."""
        await self._reconcile_secrets()
        self._load_certificate()

    async def register(self, claim_url: bool) -> None:
        """Updates the webhook configuration's path and CA bundle, and with `claim_url` its URL."""
        setup = self._setup
        path = WEBHOOK_CONFIGURATIONS.path(name=setup.name)
        while True:
            stored = await self._client.get(path)
            self._is_registered = stored is not None or setup.url is not None
            if not self._is_registered:
                log.warning("the webhook is not registered", problem=self.problem())
                return
            wanted = self._registration(stored, claim_url)
            if wanted == stored:
                return
            if stored is None:
                written = await self._client.create(WEBHOOK_CONFIGURATIONS.path(), wanted)
            else:
                written = await self._client.replace(path, wanted)
            if written:
                log.info("wrote the webhook configuration", name=setup.name)
                return

    async def run(self, is_leader: Callable[[], bool]) -> None:
        setup = self._setup
        watched = [(SECRETS, setup.namespace, KEY_SECRET), (WEBHOOK_CONFIGURATIONS, "", setup.name)]
        if setup.files is None:
            watched.append((SECRETS, setup.namespace, TLS_SECRET))
        async with asyncio.TaskGroup() as tasks:
            for resource, namespace, name in watched:
                params = {"fieldSelector": f"metadata.name={name}"}
                trigger = _ChangeTrigger(self.wake, (namespace, name))
                informer = Informer(
                    self._client, resource, trigger, namespace, metadata_only=True, params=params
                )
                tasks.create_task(informer.run())
            await self._reconcile_forever(is_leader)

    async def _reconcile_forever(self, is_leader: Callable[[], bool]) -> None:
        failures = 0
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), _CHECK_EVERY)
            if not (self._wake.is_set() or failures or self._is_due()):
                continue
            self._wake.clear()
            try:
                await self._reconcile_secrets()
                # The API server must trust a certificate before it is shown one. Replicas outside
                # a cluster may each have their own URL, so only the leader insists on its own.
                await self.register(claim_url=is_leader())
                self._load_certificate()
                failures = 0
                await asyncio.sleep(0.1)  # bounds a fight with a tool that keeps resetting it
            except (ApiError, UserError) as error:
                failures += 1
                log.warning("cannot keep the key and certificates", error=str(error))
                wait = getattr(error, "retry_after", 0)
                await asyncio.sleep(backoff(failures, longest=10, at_least=wait))

    def _is_due(self) -> bool:
        if self._setup.files:
            return self._setup.files.refresh()
        return self._renewed(self._certificates) is not self._certificates

    async def _reconcile_secrets(self) -> None:
        await self._key_secret.reconcile(self._with_key)
        secret = self._key_secret.data["key"]
        if self._key is None or self._key.secret != secret:
            self._key = Key(secret)
            log.info("key loaded", key_id=self._key.id)
            for listener in self.key_listeners:
                listener()
        if self._setup.files is None:
            await self._tls_secret.reconcile(
                lambda d: self._renewed(Certificates.decode(d)).encode()
            )
            self._certificates = Certificates.decode(self._tls_secret.data)

    def _with_key(self, data: Data) -> Data:
        if not data:
            return {"key": secrets.token_bytes(KEY_BYTES)}
        if len(data.get("key", b"")) < KEY_BYTES:
            raise UserError(
                f"Secret {self._setup.namespace}/{KEY_SECRET} needs at least {KEY_BYTES} bytes "
                'under "key"; restore it, or delete it to have a new one made'
            )
        return data

    def _renewed(self, certificates: Certificates) -> Certificates:
        setup = self._setup
        host = urlsplit(setup.url).hostname if setup.url else None
        hosts = [host or f"{setup.name}.{setup.namespace}.svc"]
        return renewed(
            certificates,
            hosts,
            setup.lifetime,
            datetime.fromtimestamp(self._client.clock.now(), UTC),
        )

    def _pems(self) -> Data:
        return self._setup.files.data if self._setup.files else self._tls_secret.data

    def _load_certificate(self) -> None:
        self.tls.load(self._pems()["tls.crt"], self._pems()["tls.key"])

    def _registration(self, stored: Json | None, claim_url: bool) -> Json:
        setup = self._setup
        metadata = {"name": setup.name, "labels": {names.APP_LABEL: "restamp"}}
        wanted = copy.deepcopy(stored) or {"metadata": metadata}
        if setup.url and (claim_url or stored is None):
            known = next(iter(entries(wanted, "webhooks")), {}).get("clientConfig", {})
            bundle = {key: known[key] for key in known.keys() & {"caBundle"}}
            wanted["webhooks"] = setup.webhooks(bundle | {"url": setup.url})
        path = f"/mutate/{self.key().caller_token}"
        for webhook in entries(wanted, "webhooks"):
            config = webhook["clientConfig"]
            if "service" in config:
                config["service"]["path"] = path
            else:
                config["url"] = config["url"].partition("/mutate/")[0].rstrip("/") + path
            if authorities := self._pems().get("ca.crt"):
                if setup.files:
                    authorities = merged_bundle(
                        authorities, base64.b64decode(config.get("caBundle", ""))
                    )
                config["caBundle"] = base64.b64encode(authorities).decode()
        return wanted


class _ChangeTrigger:
    """An informer store that keeps nothing, and calls back when its object changes or is gone."""

    def __init__(self, on_change: Callable[[], None], name: Name) -> None:
        self._on_change, self._name = on_change, name

    def put(self, obj: Json, seen: Seen) -> None:
        self._on_change()

    def remove(self, name: Name, obj: Json | None) -> None:
        self._on_change()

    def names(self, namespace: str) -> Iterable[Name]:
        return [self._name]
