"""Finds the cluster and how to log in to it, as kubectl does.

The `kubernetes` package merges kubeconfigs and turns a user into a token. This module corrects it
where it differs from kubectl. The package is slow to import, so import this only to connect.
"""

import base64
import json
import math
import os
import re
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import yaml
from kubernetes.client import Configuration
from kubernetes.config import ConfigException
from kubernetes.config.exec_provider import ExecProvider
from kubernetes.config.incluster_config import InClusterConfigLoader
from kubernetes.config.kube_config import ConfigNode, FileOrData, KubeConfigLoader, KubeConfigMerger

from restamp.errors import UserError
from restamp.kube.proxies import is_loopback, proxy_for, usable_proxy
from restamp.kube.tls import as_file
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.text import quoted

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_CA, _INSECURE = "certificate-authority", "insecure-skip-tls-verify"
# With any of these, kubectl does not run the exec plugin.
_BEFORE_A_PLUGIN = {
    "token",
    "tokenFile",
    "username",
    "client-certificate",
    "client-certificate-data",
}
# Longer than the transport goes between two calls of `refresh`.
_RENEW_AHEAD = 60


class _Context(NamedTuple):
    namespace: str
    cluster: Json
    user: Json


class Credentials:
    """The server's address and the credentials for it.

    Every method may block: a kubeconfig can name a plugin to run, or an issuer to ask.
    `impersonate` overrides the user's `as`, `as-uid` and `as-groups`.
    """

    def __init__(
        self,
        kubeconfig: str | None = None,
        context: str | None = None,
        impersonate: Json | None = None,
    ) -> None:
        self._is_explicit = bool(kubeconfig)
        self._path = kubeconfig or os.environ.get("KUBECONFIG") or "~/.kube/config"
        self._context = context
        self._impersonate = _without_blanks(impersonate or {})
        self._uses_service_account = False
        self._tls_inputs: _TlsInputs | None = None
        self.reload()

    def reload(self) -> None:
        try:
            namespace, cluster, configured = self._choose_context() or _service_account()
            user, expires = _log_in(cluster, configured)
            headers, tls_inputs = _headers(user), _read_tls(cluster, user)
            # Connections are pooled by TLS context, so a needless new one strands the open ones.
            if tls_inputs != self._tls_inputs:
                self.tls, self._tls_inputs = tls_inputs.context(), tls_inputs
        except UserError:
            raise
        except Exception as error:
            # Show only messages known to be safe: a YAML error would quote the file's tokens.
            is_safe = isinstance(error, ConfigException | OSError)
            cause = str(error).partition("\n")[0] if is_safe else "it is not a valid kubeconfig"
            where = "the pod's service account" if self._uses_service_account else self._path
            raise UserError(f"cannot use {where}: {cause}; check --kubeconfig") from None
        self._user, self._expires, self.headers = user, expires, headers
        self.server: str = cluster["server"].rstrip("/")
        self.server_name: str | None = cluster.get("tls-server-name")
        self.proxy = _proxy(self.server, cluster)
        self.namespace = namespace or _default_namespace()
        self.impersonation = _impersonation(configured | self._impersonate)

    def refresh(self, now: float) -> None:
        """Renews the token or certificate if it is due."""
        if now > self._expires - _RENEW_AHEAD or "tokenFile" in self._user:
            self.reload()
        elif "auth-provider" in self._user:
            # Not a reload: the newest refresh token is only in memory.
            self.headers = _headers(self._user)

    def _choose_context(self) -> _Context | None:
        """Returns the kubeconfig context to use, or None for the pod's service account.

        The first choice is kept, or `kubectl config use-context` in another terminal would move a
        running command to another cluster.
        """
        if self._uses_service_account:
            return None
        files = _Kubeconfigs(self._path)  # type: ignore[no-untyped-call]
        if files.paths and (name := self._context or files.current_context()):
            self._context = name
            return files.context(name)
        if _is_in_pod() and not self._context and (files.paths or not self._is_explicit):
            self._uses_service_account = True
            return None
        if files.paths:
            raise ConfigException("it has no current-context, and no --context is given")
        raise UserError(f"there is no kubeconfig at {self._path}; pass --kubeconfig")


class _Kubeconfigs(KubeConfigMerger):
    def load_config(self, path: str) -> None:
        try:
            super().load_config(path)  # type: ignore[no-untyped-call]
        except IsADirectoryError:
            self.paths.remove(path)
        except yaml.MarkedYAMLError as error:
            # What it quotes may be a token, unless it is punctuation or a name like '<scalar>'.
            problem = re.sub(r" (?!'[,:\]}]'|'<)['\"].*", "", error.problem or "it is not YAML")
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise ConfigException(f"line {line} of {path}: {problem}") from None
        except ConfigException as error:
            # kubectl skips an empty file. The package's other messages quote a whole user.
            if not str(error).endswith("file is empty"):
                raise ConfigException(f"a cluster, user or context in {path} has no name") from None

    def current_context(self) -> str:
        """The first file's current-context, as in kubectl. The package takes the last file's."""
        names = (text(file, "current-context") for file in self.config_files.values())
        return next(filter(None, names), "")

    def context(self, name: str) -> _Context:
        if not (context := self._entry("context", name)):
            raise ConfigException(f"it has no context {quoted(name)}")
        cluster, user = (self._entry(part, text(context, part)) for part in ("cluster", "user"))
        if "server" not in cluster:
            raise ConfigException(f"the context {quoted(name)} names no cluster with a server")
        if "://" not in cluster["server"]:
            cluster["server"] = f"http://{cluster['server']}"
        # To the package a quoted "false" is true.
        if str(cluster.pop(_INSECURE, "")).lower() == "true":
            if cluster.keys() & {_CA, f"{_CA}-data"}:
                raise ConfigException(f"a {_CA} cannot go with {_INSECURE}")
            cluster[_INSECURE] = True
        return _Context(str(context.get("namespace", "")), cluster, user)

    def _entry(self, section: str, name: str) -> Json:
        """An entry's non-blank fields, with paths resolved against the file that defines it."""
        nodes = self.config.value[f"{section}s"] if self.config else ()
        if (node := next((n for n in nodes if n.safe_get("name") == name), None)) is None:
            return {}
        fields, folder = _without_blanks(mapping(node.value, section)), Path(node.path).parent
        for key in fields.keys() & {_CA, "client-certificate", "client-key", "tokenFile"}:
            fields[key] = str(folder.absolute() / fields[key])
        # A bare command is looked up in PATH.
        if os.sep in (command := text(mapping(fields, "exec"), "command")):
            fields["exec"]["command"] = str(folder.absolute() / command)
        return fields


def _is_in_pod() -> bool:
    has_address = all(os.environ.get(f"KUBERNETES_SERVICE_{part}") for part in ("HOST", "PORT"))
    return has_address and (SERVICE_ACCOUNT / "token").is_file()


def _service_account() -> _Context:
    token, settings = str(SERVICE_ACCOUNT / "token"), Configuration()
    InClusterConfigLoader(token, str(SERVICE_ACCOUNT / "ca.crt")).load_and_set(settings)
    return _Context("", {"server": settings.host, _CA: settings.ssl_ca_cert}, {"tokenFile": token})


def _default_namespace() -> str:
    """The pod's namespace, or `default`. kubectl does so even for another cluster's context."""
    if _is_in_pod():
        with suppress(OSError):
            own = os.environ.get("POD_NAMESPACE") or (SERVICE_ACCOUNT / "namespace").read_text()
            return own.strip() or "default"
    return "default"


def _log_in(cluster: Json, user: Json) -> tuple[Json, float]:
    """Runs the user's exec plugin, if any. Returns the resulting user, and when it expires."""
    # Send no credentials over plain HTTP, except to loopback.
    if not (cluster["server"].startswith("https://") or is_loopback(cluster["server"])):
        return {}, math.inf
    user = dict(user)
    # The package would go on as anonymous if the plugin failed, so its loader never sees one.
    if (plugin := user.pop("exec", None)) and not user.keys() & _BEFORE_A_PLUGIN:
        answer, expires = _run_plugin(plugin, cluster)
        return user | answer, expires
    return user, math.inf


def _headers(user: Json) -> dict[str, str]:
    """The Authorization header. An auth-provider's token is renewed in `user` if it is due."""
    # The package prefers an inline token. kubectl uses it only if tokenFile is unreadable.
    if os.access(user.get("tokenFile", ""), os.R_OK):
        user.pop("token", None)
    # The loader sees no cluster, because it would write inline keys to temporary files.
    config = {
        "clusters": [{"name": "chosen", "cluster": {}}],
        "users": [{"name": "chosen", "user": user}],
        "contexts": [{"name": "chosen", "context": {"cluster": "chosen", "user": "chosen"}}],
    }
    settings = Configuration()
    with _issuer_verified(mapping(user, "auth-provider", "config")):
        KubeConfigLoader(config, "chosen").load_and_set(settings)
    if value := settings.api_key.get("BearerToken"):
        return {"Authorization": value.strip()}
    if provider := mapping(user, "auth-provider"):
        name = quoted(text(provider, "name"))
        raise ConfigException(f"the auth-provider {name} gave no token; use an exec plugin")
    return {}


@contextmanager
def _issuer_verified(provider: Json) -> Iterator[None]:
    """Gives an OIDC provider a CA file for its issuer while the block runs.

    Without a file the package verifies nothing, and it would write an inline CA to disk.
    """
    key, roots = f"idp-{_CA}", ssl.get_default_verify_paths()
    if not (inline := provider.pop(f"{key}-data", None)):
        provider[key] = provider.get(key) or roots.cafile or roots.openssl_cafile
        yield
        return
    try:
        with as_file(base64.b64decode(inline)) as provider[key]:
            yield
    finally:
        provider[f"{key}-data"] = inline


def _run_plugin(plugin: Json, cluster: Json) -> tuple[Json, float]:
    """Runs an exec plugin. Returns its credentials as a user's fields, and when they expire.

    The package's own `run` ignores interactiveMode. Unless our output is a terminal, it also hides
    the plugin's standard error, where a login link goes, and lets it consume our piped input.
    """
    provider = ExecProvider(ConfigNode("exec", plugin), cwd=None)
    who = f"the exec plugin {quoted(Path(plugin['command']).name)}"
    version, mode = provider.api_version, plugin.get("interactiveMode")
    is_interactive = mode != "Never" and os.isatty(0)
    if mode == "Always" and not is_interactive:
        raise ConfigException(f"{who} needs a terminal")
    spec: Json = {"interactive": is_interactive}
    if plugin.get("provideClusterInfo"):
        spec["cluster"] = _cluster_info(cluster)
    request = json.dumps({"apiVersion": version, "kind": "ExecCredential", "spec": spec})
    try:
        output = subprocess.check_output(
            provider.args,
            env=provider.env | {"KUBERNETES_EXEC_INFO": request},
            stdin=None if is_interactive else subprocess.DEVNULL,
        )
    except subprocess.CalledProcessError as error:
        raise ConfigException(f"{who} failed with exit code {error.returncode}") from None
    except OSError as error:
        hint = " ".join(text(plugin, "installHint").split())
        cause = f"{error.strerror} ({quoted(hint, 500)})" if hint else error.strerror
        raise ConfigException(f"cannot run {who}: {cause}") from None
    with suppress(ValueError, LookupError, TypeError):
        reply = json.loads(output)
        status = mapping(reply, "status")
        user = _without_blanks({"token": text(status, "token")})
        if certificate := text(status, "clientCertificateData"):
            user["client-certificate-data"] = base64.b64encode(certificate.encode())
            user["client-key-data"] = base64.b64encode(status["clientKeyData"].encode())
        if user and reply["apiVersion"] == version:
            expires = text(status, "expirationTimestamp")
            return user, datetime.fromisoformat(expires).timestamp() if expires else math.inf
    raise ConfigException(f"{who} printed no {version} token or certificate")


def _cluster_info(cluster: Json) -> Json:
    """The cluster info that kubectl gives a plugin: the CA inline, and only the exec extension."""
    told = ("server", "tls-server-name", _INSECURE, "proxy-url", "disable-compression")
    info = {key: cluster.get(key) for key in told}
    info[f"{_CA}-data"] = FileOrData(cluster, _CA).as_data()
    for extension in entries(cluster, "extensions"):
        if extension.get("name") == "client.authentication.k8s.io/exec":
            info["config"] = extension.get("extension")
    return _without_blanks(info)


class _TlsInputs(NamedTuple):
    verifies: bool = True
    authorities: bytes | None = None
    certificate: bytes | None = None
    key: bytes | None = None

    def context(self) -> ssl.SSLContext:
        if self.authorities is None:
            tls = ssl.create_default_context()
        else:
            # Not as `cadata`, which trusts the system's roots if it is empty.
            with as_file(self.authorities) as path:
                tls = ssl.create_default_context(cafile=path)
        if self.certificate is not None:
            with as_file(self.certificate + b"\n" + (self.key or b"")) as path:
                tls.load_cert_chain(path)
        # Many clusters' own CAs lack the extensions that Python 3.13 began to ask for.
        tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        # As in Go, the given CA is trusted even if it is an intermediate one.
        tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        if not self.verifies:
            tls.check_hostname = False
            tls.verify_mode = ssl.CERT_NONE
        return tls


def _read_tls(cluster: Json, user: Json) -> _TlsInputs:
    if not cluster["server"].startswith("https://"):
        return _TlsInputs()
    fields = (cluster, _CA), (user, "client-certificate"), (user, "client-key")
    encoded = (FileOrData(holder, field).as_data() for holder, field in fields)
    pems = (None if data is None else base64.b64decode(data) for data in encoded)
    return _TlsInputs(_INSECURE not in cluster, *pems)


def _proxy(server: str, cluster: Json) -> str | None:
    try:
        if url := text(cluster, "proxy-url"):
            return usable_proxy(url, "the kubeconfig's proxy-url")
        return proxy_for(server, os.environ)
    except ValueError as error:
        raise UserError(f"{error}; use one of those, or go through `kubectl proxy`") from None


def _impersonation(user: Json) -> list[tuple[str, str]]:
    """Builds the Impersonate-* headers, which the package does not. Groups and extras repeat."""
    headers = [("Impersonate-Uid", user["as-uid"])] if "as-uid" in user else []
    headers += [("Impersonate-Group", group) for group in user.get("as-groups", ())]
    for key, values in mapping(user, "as-user-extra").items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    if "as" in user:
        return [(name, str(value)) for name, value in [("Impersonate-User", user["as"]), *headers]]
    if headers:
        raise UserError("a group, uid or extra to impersonate needs a user too; pass --as")
    return []


def _without_blanks(fields: Json) -> Json:
    """Drops blank fields, which kubectl treats as absent and the package as present."""
    return {key: value for key, value in fields.items() if value}
