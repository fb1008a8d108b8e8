"""Finds the Kubernetes objects in files, folders and standard input."""

import base64
import binascii
import re
import subprocess
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from restamp.cli.manifests.documents import MAX_BYTES, read_documents
from restamp.errors import UserError
from restamp.features.templates.template import KIND, Template, read_template
from restamp.model import names
from restamp.model.installation import InstallSettings
from restamp.model.kind import Kind
from restamp.model.names import CONFIG_MAP, SECRET, SOURCE_KINDS
from restamp.model.objects import Json, mapping, text
from restamp.model.patterns import is_source_name
from restamp.model.text import quoted

# How a value begins that SOPS has encrypted.
SOPS_MARK = "ENC[AES256_GCM,"
_SUFFIXES = (".yaml", ".yml", ".json")
_KEY = re.compile(r"[-._a-zA-Z0-9]+")


class Manifest(NamedTuple):
    # `file:line`.
    where: str
    namespace: str
    obj: Json

    @property
    def kind(self) -> str:
        return text(self.obj, "kind")

    @property
    def group(self) -> str:
        return text(self.obj, "apiVersion").rpartition("/")[0]

    @property
    def name(self) -> str:
        metadata = mapping(self.obj, "metadata")
        return text(metadata, "name") or text(metadata, "generateName")

    @property
    def located(self) -> str:
        """The prefix for messages about this manifest: `app.yaml:12: Secret/db`."""
        return f"{self.where}: {self.kind}/{self.name}"

    @property
    def is_source(self) -> bool:
        return not self.group and self.kind in SOURCE_KINDS

    @property
    def is_namespace(self) -> bool:
        return (self.group, self.kind) == ("", "Namespace")

    def is_of(self, kind: Kind) -> bool:
        # A kind from settings is known by its plural alone.
        stem = self.kind.lower().removesuffix("y")
        is_named = kind.resource in (f"{stem}s", f"{stem}es", f"{stem}ies", f"{stem}ys")
        return self.group == kind.group and (self.kind == kind.name or is_named)


@dataclass
class Manifests:
    objects: list[Manifest] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Only with `goes_on`: what is wrong with each broken file of a folder.
    errors: list[str] = field(default_factory=list)


def load_manifests(
    paths: Sequence[str],
    namespace: str,
    recursive: bool = False,
    kustomize: Sequence[str] = (),
    goes_on: bool = False,
) -> Manifests:
    """Loads the objects in files, with each Secret's `stringData` folded into `data`.

    A key with no value stays None in both, since its fate depends on how it is applied.
    """
    found, given = Manifests(), set(map(Path, (*paths, *kustomize)))
    for name, raw in chain(_files(paths, recursive), map(_built, kustomize)):
        try:
            documents = read_documents(name, raw)
        except UserError as error:
            is_found = name != "stdin" and Path(name) not in given
            if is_found and (why := _foreign(Path(name), raw)):
                found.notes.append(f"{name}: skipped, because {why}")
            elif is_found and goes_on:
                found.errors.append(str(error))
            else:
                raise
            continue
        for line, value in documents:
            _collect(found, f"{name}:{line}", value, namespace, {})
    found.notes = list(dict.fromkeys(found.notes))
    if not found.objects:
        why = next(iter(found.errors + found.notes), f"{', '.join((*paths, *kustomize))} is empty")
        raise UserError(f"no Kubernetes object was found: {why}")
    return found


def read_file(given: str) -> tuple[str, bytes]:
    """Returns a file's name for messages, and its bytes. `-` is standard input."""
    if given == "-":
        return "stdin", sys.stdin.buffer.read(MAX_BYTES + 1)
    try:
        with (file := Path(given)).open("rb") as opened:
            return str(file), opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{Path(given)}: {error.strerror}") from None


def _files(paths: Sequence[str], recursive: bool) -> Iterator[tuple[str, bytes]]:
    for given in paths:
        if given == "-" or not Path(given).is_dir():
            yield read_file(given)
            continue
        within = Path(given).glob("**/*" if recursive else "*")
        files = sorted(f for f in within if f.suffix.lower() in _SUFFIXES and f.is_file())
        yield from map(read_file, map(str, files))


def _built(folder: str) -> tuple[str, bytes]:
    """kubectl's own errors go to standard error."""
    try:
        command = ["kubectl", "kustomize", "--", folder]
        return folder, subprocess.check_output(command, stdin=subprocess.DEVNULL)
    except OSError as error:
        raise UserError(f"-k needs kubectl, which cannot be run: {error.strerror}") from None
    except subprocess.CalledProcessError:
        raise UserError(f"kubectl kustomize cannot build {folder}") from None


def _foreign(file: Path, raw: bytes) -> str | None:
    """Why an unparsable file in a folder may be skipped. None if it may be a broken manifest."""
    if any(p.name == "templates" and (p.parent / "Chart.yaml").exists() for p in file.parents):
        return "it is a Helm template; render the chart with helm template"
    raw = raw.replace(b"\0", b"")  # without these, UTF-16 shows its words too
    if b"{{" in raw:
        return "it is a template; render it first"
    return None if b"apiVersion" in raw else "it is not a Kubernetes manifest"


def _collect(found: Manifests, where: str, value: Any, namespace: str, implied: Json) -> None:
    if value is None:
        return
    if isinstance(value, list):
        for item in (item for item in value if not isinstance(item, list)):
            _collect(found, where, item, namespace, {})
        return
    obj = implied | mapping(value)
    kind = text(obj, "kind")
    if not kind or not text(obj, "apiVersion"):
        found.notes.append(f"{where}: skipped, because it lacks kind or apiVersion")
    elif kind.startswith(SOPS_MARK) or text(mapping(obj, "metadata"), "name").startswith(SOPS_MARK):
        found.notes.append(f"{where}: skipped, because SOPS has encrypted its kind or name")
    elif _is_list(where, kind, obj):
        # In a typed list, such as ConfigMapList, the items may leave out what they are.
        implied = {"apiVersion": obj["apiVersion"], "kind": kind.removesuffix("List")}
        for item in obj.get("items") or ():
            _collect(found, where, item, namespace, implied)
    else:
        metadata = mapping(obj, "metadata")
        for name in ("name", "namespace"):
            if not isinstance(metadata.get(name), str | None):
                raise UserError(f"{where}: metadata.{name} is not text; put it in quotes")
        manifest = Manifest(where, text(metadata, "namespace") or namespace, obj)
        if manifest.is_source and (name := text(metadata, "name")) and not is_source_name(name):
            found.notes.append(f"{where}: Kubernetes refuses the name {quoted(name)} for a {kind}")
        found.objects.append(_as_stored(manifest) if manifest.is_source else manifest)


def _is_list(where: str, kind: str, obj: Json) -> bool:
    """Whether the object is a List. Rejects a malformed one, whose items would be skipped."""
    is_named = bool(mapping(obj, "metadata").keys() & {"name", "generateName"})
    if not kind.endswith("List"):
        if isinstance(obj.get("items"), list) and not is_named:
            raise UserError(f"{where}: kind {quoted(kind)} has items; did you mean List?")
        return False
    if "items" not in obj and is_named and kind != "List":
        return False
    others = obj.keys() - {"apiVersion", "kind", "metadata", "items"}
    if not isinstance(obj.get("items"), list) and (obj.get("items") is not None or others):
        raise UserError(f"{where}: the objects of a {quoted(kind)} go in a list named items")
    return True


def _as_stored(source: Manifest) -> Manifest:
    if not source.name:
        raise UserError(f"{source.where}: this {source.kind} has no metadata.name")
    obj = dict(source.obj)
    if source.kind == CONFIG_MAP:
        obj["data"], obj["binaryData"] = _texts(source, "data"), _encoded(source, "binaryData")
        for key in sorted(obj["data"].keys() & obj["binaryData"].keys()):
            raise _fault(source, f"data.{key}", "is also in binaryData")
    elif source.kind == SECRET:
        plain = _texts(source, "stringData").items()
        obj["stringData"] = {key: None for key, value in plain if value is None}
        folded = {key: _base64(value.encode()) for key, value in plain if value is not None}
        obj["data"] = obj["stringData"] | _encoded(source, "data") | folded
    return source._replace(obj=obj)


def _texts(source: Manifest, name: str) -> dict[str, str | None]:
    values = source.obj.get(name) or {}
    if not isinstance(values, dict):
        raise _fault(source, name, "must map keys to values")
    for key, value in values.items():
        # Do not print the key: `{password:hunter2}` lacks a space, so the key holds the value.
        if not _KEY.fullmatch(key):
            raise _fault(source, name, "has a key with more than letters, digits, -, _ and .")
        if not isinstance(value, str | None):
            raise _fault(source, f"{name}.{key}", "is not text; put it in quotes")
    # Replace lone surrogates, which JSON can spell, as the API server does.
    return {
        key: value and value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        for key, value in values.items()
    }


def _encoded(source: Manifest, name: str) -> dict[str, str | None]:
    values = _texts(source, name)
    for key, value in values.items():
        if value is None:
            continue
        if value.startswith(SOPS_MARK):
            values[key] = _base64(value.encode())
            continue
        try:
            unwrapped = value.replace("\n", "").replace("\r", "")
            values[key] = _base64(base64.b64decode(unwrapped, validate=True))
        except (binascii.Error, ValueError):
            raise _fault(source, f"{name}.{key}", "is not base64") from None
    return values


def _base64(value: bytes) -> str:
    return base64.b64encode(value).decode()


def _fault(source: Manifest, path: str, problem: str) -> UserError:
    return UserError(f"{source.located}: {path} {problem}")


def misspelt(manifest: Manifest, kinds: Sequence[Kind] = ()) -> str | None:
    """A "did you mean" message if the kind is close to a source, ConfigTemplate or `kinds`."""
    known = [kind.name for kind in (*kinds, KIND) if kind.group == manifest.group]
    known += [] if manifest.group else SOURCE_KINDS
    meant = manifest.kind not in known and _nearest(manifest.kind[:100], tuple(known))
    return f"there is no such kind; did you mean {meant}?" if meant else None


def refuse_misspelt(manifests: Sequence[Manifest], kinds: Sequence[Kind] = ()) -> None:
    for manifest in manifests:
        if mistake := not any(map(manifest.is_of, kinds)) and misspelt(manifest, kinds):
            raise UserError(f"{manifest.located}: {mistake}")


@cache
def _nearest(kind: str, known: tuple[str, ...]) -> str | None:
    spelt = unicodedata.normalize("NFKC", kind).strip().lower()
    return next((k for k in known if SequenceMatcher(None, spelt, k.lower()).ratio() > 0.8), None)


def templates_in(manifests: Sequence[Manifest]) -> list[Template]:
    found = (m for m in manifests if (m.group, m.kind) == (KIND.group, KIND.name))
    return [read_template(manifest.obj, manifest.namespace) for manifest in found]


def unquoted_settings(holder: Json, install: InstallSettings) -> Iterator[str]:
    metadata = mapping(holder, "metadata")
    label = {k: v for k, v in mapping(metadata, "labels").items() if k == names.NAMESPACE_LABEL}
    for key, value in (mapping(metadata, "annotations") | label).items():
        if not isinstance(value, str | None) and install.is_setting(key):
            yield f"{key}: the value is not text, which Kubernetes refuses; put it in quotes"
