"""Finds the cluster and how to log in to it, as kubectl does."""

import os
import ssl
from pathlib import Path
from typing import Any

from restamp.errors import UserError

_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


class Credentials:
    """Every method may block: a kubeconfig can name a plugin to run."""

    def __init__(self, kubeconfig: str | None = None, context: str | None = None) -> None:
        self._kubeconfig = kubeconfig or os.environ.get("KUBECONFIG")
        self._context = context
        self._tls_inputs: tuple[object, ...] = ()
        self.reload()

    def reload(self) -> None:
        # Imported here because it takes longer than most commands do.
        from kubernetes import client, config

        settings = client.Configuration()
        in_cluster = not self._kubeconfig and "KUBERNETES_SERVICE_HOST" in os.environ
        path = self._kubeconfig or "~/.kube/config"
        try:
            if in_cluster:
                config.load_incluster_config(settings)
                self.namespace = _POD_NAMESPACE.read_text().strip()
            else:
                self.namespace = _load_kubeconfig(path, self._context, settings)
            self._load_tls(settings)
        except UserError:
            raise
        except Exception as error:
            # Only this library's own messages: a YAML error would quote the file, token and all.
            is_safe = isinstance(error, config.ConfigException | OSError)
            cause = str(error).partition("\n")[0] if is_safe else "it is not a valid kubeconfig"
            where = "the pod's service account" if in_cluster else path
            raise UserError(f"cannot use {where}: {cause}; check --kubeconfig") from None
        self._settings = settings
        self.server: str = settings.host.rstrip("/")
        self.server_name: str | None = settings.tls_server_name
        self.proxy: str | None = settings.proxy
        self.refresh()

    def refresh(self) -> None:
        """Renews the token if it is due."""
        if self._settings.refresh_api_key_hook:
            self._settings.refresh_api_key_hook(self._settings)
        token = self._settings.api_key.get("BearerToken")
        self.headers: dict[str, str] = {"Authorization": token.strip()} if token else {}

    def _load_tls(self, settings: Any) -> None:
        """Connections are pooled by context, so a needless new one strands all that are open."""
        files = (settings.ssl_ca_cert, settings.cert_file, settings.key_file)
        inputs = (settings.verify_ssl, *(file and Path(file).read_bytes() for file in files))
        if inputs == self._tls_inputs:
            return
        tls = ssl.create_default_context(cafile=settings.ssl_ca_cert)
        if settings.cert_file:
            tls.load_cert_chain(settings.cert_file, settings.key_file)
        # Many clusters' own CAs lack the extensions that Python 3.13 began to ask for.
        tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if not settings.verify_ssl:
            tls.check_hostname = False
            tls.verify_mode = ssl.CERT_NONE
        self.tls, self._tls_inputs = tls, inputs


def _load_kubeconfig(path: str, context: str | None, settings: object) -> str:
    """Returns the context's namespace."""
    from kubernetes import config

    if not any(Path(part).expanduser().is_file() for part in path.split(os.pathsep)):
        raise UserError(f"there is no kubeconfig at {path}; pass --kubeconfig")
    config.load_kube_config(path, context, settings, persist_config=False)
    contexts, current = config.list_kube_config_contexts(path)
    chosen = next((entry for entry in contexts if entry["name"] == context), current)
    return str(chosen["context"].get("namespace", "default"))
