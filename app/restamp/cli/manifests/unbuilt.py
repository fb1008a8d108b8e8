"""The objects that stand for sources or workloads which are not in the files."""

from collections.abc import Sequence

from restamp.cli.manifests.hidden import PRODUCERS
from restamp.cli.manifests.loading import Manifest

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


def advice_on(manifest: Manifest) -> str | None:
    kind = (manifest.group, manifest.kind)
    writes = manifest.kind.endswith(_WRITES_CONFIG) and not manifest.kind.endswith("PushSecret")
    is_unknown = manifest.group and writes and kind not in PRODUCERS
    return _UNBUILT.get(kind) or ("try restamp plan secret/NAME" if is_unknown else None)


def unbuilt(manifests: Sequence[Manifest]) -> list[str]:
    places: dict[tuple[str, str], list[str]] = {}
    for manifest in manifests:
        if advice := advice_on(manifest):
            places.setdefault((manifest.kind, advice), []).append(manifest.where)
    notes = []
    for (kind, advice), found in places.items():
        notes += [f"{w}: this {kind} is not built here; {advice}" for w in found[:_MOST_OF_A_KIND]]
        if more := len(found[_MOST_OF_A_KIND:]):
            notes.append(f"nor are {more} more of the kind {kind}")
    return notes
