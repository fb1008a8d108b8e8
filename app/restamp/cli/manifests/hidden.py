"""What the files do not show: encrypted values, and what a controller or a tool makes of them."""

import base64
from collections.abc import Sequence
from typing import Any, NamedTuple

from restamp.cli.manifests.applying import merge_manifest
from restamp.cli.manifests.loading import SOPS_MARK, Manifest
from restamp.kube.resources import Resource
from restamp.model.names import CONFIG_MAP, SECRET
from restamp.model.objects import Json, annotations, mapping, strings, text
from restamp.model.source import SourceId
from restamp.selection.matching import EVERY_KEY

# Defaults that External Secrets' CRD fills in, also within lists, which an apply replaces.
_DEFAULTS = {
    "conversionStrategy": "Default",
    "decodingStrategy": "None",
    "metadataPolicy": "None",
    "templateAs": "Values",
    "target": "Data",
}
# People change this annotation, to any value, to make External Secrets fetch again.
_FORCE_SYNC = "force-sync"


class Producer(NamedTuple):
    """A kind whose controller writes a Secret."""

    plural: str
    # The path of the field that names the Secret. If unset, the Secret has the object's name.
    name_path: tuple[str, ...] = ()
    # The field of its spec that has one entry for each of the Secret's keys.
    keys_field: str = ""

    def resource(self, manifest: Manifest) -> Resource:
        version = text(manifest.obj, "apiVersion").rpartition("/")[2]
        return Resource(manifest.group, version, self.plural)

    def output(self, manifest: Manifest) -> SourceId:
        *path, field = self.name_path or ("",)
        name = text(mapping(manifest.obj, *path), field) or manifest.name
        # External Secrets can write another kind.
        kind = text(mapping(manifest.obj, "spec", "target", "manifest"), "kind")
        return SourceId(CONFIG_MAP if kind == CONFIG_MAP else SECRET, manifest.namespace, name)

    def changed_keys(self, live: Json, manifest: Manifest) -> frozenset[str]:
        """The Secret's keys that may change. `live` is empty if there is none, or it is unread."""
        after = merge_manifest(live, manifest.obj, is_built_in=False)
        old, new = (mapping(_without_defaults(obj.get("spec"))) for obj in (live, after))
        old_keys, new_keys = (mapping(spec.pop(self.keys_field, None)) for spec in (old, new))
        is_forced = annotations(live).get(_FORCE_SYNC) != annotations(after).get(_FORCE_SYNC)
        keys = {key for key in {*old_keys, *new_keys} if old_keys.get(key) != new_keys.get(key)}
        # A SealedSecret's template can make other keys from these.
        is_templated = keys and mapping(new, "template", "data")
        return frozenset(
            [EVERY_KEY] if old != new or is_forced or is_templated or not live else keys
        )


PRODUCERS = {
    ("external-secrets.io", "ExternalSecret"): Producer(
        "externalsecrets", ("spec", "target", "name")
    ),
    ("bitnami.com", "SealedSecret"): Producer("sealedsecrets", keys_field="encryptedData"),
    ("cert-manager.io", "Certificate"): Producer("certificates", ("spec", "secretName")),
} | {
    ("secrets.hashicorp.com", kind): Producer(f"{kind.lower()}s", ("spec", "destination", "name"))
    for kind in ("VaultStaticSecret", "VaultDynamicSecret", "VaultPKISecret", "HCPVaultSecretsApp")
}


def encrypted_keys(source: Manifest) -> frozenset[str]:
    """The keys whose values SOPS encrypted, in place or as a whole embedded file."""
    plain = strings(source.obj, "data") if source.kind != SECRET else {}
    encoded = strings(source.obj, "data" if source.kind == SECRET else "binaryData")
    values = plain | {k: base64.b64decode(v).decode("latin-1") for k, v in encoded.items()}
    return frozenset(key for key, value in values.items() if SOPS_MARK in value)


def _without_defaults(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_defaults(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = ((k, v) for k, v in value.items() if v is not None and _DEFAULTS.get(k) != v)
    return {key: _without_defaults(item) for key, item in kept}


_BUILD = "give its folder with -k"
_RENDER = "pipe in the manifests that it deploys"
_UNBUILT = {
    ("kustomize.config.k8s.io", "Kustomization"): _BUILD,
    ("kustomize.config.k8s.io", "Component"): _BUILD,
    ("kustomize.toolkit.fluxcd.io", "Kustomization"): _RENDER,
    ("helm.toolkit.fluxcd.io", "HelmRelease"): "pipe in helm template",
    ("argoproj.io", "Application"): _RENDER,
    ("argoproj.io", "ApplicationSet"): _RENDER,
    ("external-secrets.io", "ClusterExternalSecret"): "try restamp plan secret/NAME -A",
}

_WRITES_CONFIG = ("Secret", "OnePasswordItem", "Bundle")
# A Flux repository has hundreds, and one note for each kind says as much.
_MOST_OF_A_KIND = 3


def how_to_build(manifest: Manifest) -> str | None:
    kind = (manifest.group, manifest.kind)
    writes = manifest.kind.endswith(_WRITES_CONFIG) and not manifest.kind.endswith("PushSecret")
    is_unknown = manifest.group and writes and kind not in PRODUCERS
    return _UNBUILT.get(kind) or ("try restamp plan secret/NAME" if is_unknown else None)


def unbuilt(manifests: Sequence[Manifest]) -> list[str]:
    places: dict[tuple[str, str], list[str]] = {}
    for manifest in manifests:
        if advice := how_to_build(manifest):
            places.setdefault((manifest.kind, advice), []).append(manifest.where)
    notes = []
    for (kind, advice), found in places.items():
        notes += [f"{w}: this {kind} is not built here; {advice}" for w in found[:_MOST_OF_A_KIND]]
        if more := len(found[_MOST_OF_A_KIND:]):
            notes.append(f"nor are {more} more of the kind {kind}")
    return notes
