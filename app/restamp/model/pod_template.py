"""Normalizes a pod template as a controller sees it: as Go's types, with defaults filled in.

A custom resource is stored as it was written, and its controller or webhook writes it back as Go
encodes it. That difference replaces no pod, so it must not count as a change.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from restamp.model.objects import Json, text

# By the name of the field that holds an object: the defaults of that object's own fields.
Defaults = Mapping[str, Callable[[Json], Json]]

# Maps with free-form keys, in which an empty value is still a value.
_MAPS = {"labels", "annotations", "nodeSelector", "matchLabels"}
_MAPS |= {"volumeAttributes", "options", "userAnnotations"}
_AMOUNT_MAPS = {"limits", "requests", "overhead"}
_AMOUNTS = {"sizeLimit", "divisor"}

# Go cannot tell zero from absent in a plain field, and can in a pointer. Most strings are plain,
# and most numbers, switches and objects are pointers. These are the exceptions.
_PLAIN = {"metadata", "spec", "resources", "podAffinityTerm", "preference"}
_PLAIN |= {"hostIPC", "hostNetwork", "hostPID", "stdin", "stdinOnce", "tty", "readOnly"}
_PLAIN |= {"chapAuthDiscovery", "chapAuthSession", "sslEnabled", "partition"}
_PLAIN |= {"containerPort", "hostPort", "port", "initialDelaySeconds", "periodSeconds"}
_PLAIN |= {"timeoutSeconds", "successThreshold", "failureThreshold"}
_POINTERS = {"storageClassName", "volumeAttributesClassName", "runtimeClassName", "apiGroup"}
_POINTERS_WITHIN = {
    ("csi", "readOnly"),
    ("csi", "fsType"),
    ("azureDisk", "readOnly"),
    ("options", "value"),
}

# The lengths are far beyond any real amount, and keep the arithmetic cheap.
_QUANTITY = re.compile(
    r"([+-]?)(?=\.?[0-9])([0-9]{0,40})(?:\.([0-9]{0,40}))?"
    r"(?:([KMGTPE]i)|([numkMGTPE])|[eE]([+-]?[0-9]{1,2}))?"
)
_POWERS_OF_TWO = {f"{unit}i": 10 * step for step, unit in enumerate("KMGTPE", 1)}
_POWERS_OF_TEN = {unit: 3 * step for step, unit in enumerate("num kMGTPE", -3)}


def fixed(**defaults: object) -> Callable[[Json], Json]:
    return lambda _: defaults


def container_defaults(container: Json) -> Json:
    name, _, digest = text(container, "image").partition("@")
    tag = name.rpartition("/")[2].partition(":")[2]
    is_latest = tag == "latest" or (name and not (tag or digest))
    return {
        "imagePullPolicy": "Always" if is_latest else "IfNotPresent",
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
    }


def _spec_defaults(spec: Json) -> Json:
    if "containers" not in spec:
        return {"volumeMode": "Filesystem"}  # of an ephemeral volume's claim
    account = text(spec, "serviceAccountName") or text(spec, "serviceAccount")
    return {
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "terminationGracePeriodSeconds": 30,
        "serviceAccountName": account,
        "serviceAccount": account,
    }


_PROBE = fixed(timeoutSeconds=1, periodSeconds=10, successThreshold=1, failureThreshold=3)
POD_DEFAULTS: Defaults = {
    "spec": _spec_defaults,
    **dict.fromkeys(("containers", "initContainers"), container_defaults),
    **dict.fromkeys(("livenessProbe", "readinessProbe", "startupProbe"), _PROBE),
    **dict.fromkeys(("secret", "configMap", "downwardAPI", "projected"), fixed(defaultMode=0o644)),
    "ports": fixed(protocol="TCP"),
    "httpGet": fixed(path="/", scheme="HTTP"),
    "fieldRef": fixed(apiVersion="v1"),
    "fileKeyRef": fixed(optional=False),
    "resourceFieldRef": fixed(divisor="0"),
    "serviceAccountToken": fixed(expirationSeconds=3600),
    "volumes": lambda volume: {"emptyDir": {}} if volume.keys() == {"name"} else {},
}


class Normalizer(NamedTuple):
    """How one controller compares templates."""

    defaults: Defaults = POD_DEFAULTS
    # The controller compares the encoded template, so 1Ki and 1024 differ.
    compares_notation: bool = False

    def normalized(self, value: Any, field: str = "") -> Any:
        if isinstance(value, list):
            return [self.normalized(item, field) for item in value]
        if not isinstance(value, dict):
            return self._amount(value) if field in _AMOUNTS else value
        if field in _AMOUNT_MAPS:
            return {key: self._amount(amount) for key, amount in value.items()}
        # A DNS option is an object in a list that is also called `options`.
        if field in _MAPS and not (field == "options" and value.keys() <= {"name", "value"}):
            return {key: item for key, item in value.items() if item is not None}
        given = self._set_fields(value, field)
        defaults = self.defaults.get(field)
        return self._set_fields(defaults(given), field) | given if defaults else given

    def _set_fields(self, holder: Json, within: str) -> Json:
        found = ((field, self.normalized(value, field)) for field, value in holder.items())
        return {field: value for field, value in found if not _is_unset(within, field, value)}

    def _amount(self, written: object) -> object:
        if (quantity := parse_quantity(written)) is None:
            return written
        return quantity.thousandths, self.compares_notation and quantity.notation


def _is_unset(within: str, field: str, value: object) -> bool:
    if value or field in _POINTERS or (within, field) in _POINTERS_WITHIN:
        return value is None
    return value in (None, "", []) or field in _PLAIN or field in _MAPS or field in _AMOUNT_MAPS


class Quantity(NamedTuple):
    # Rounded up, as Kubernetes does with a pod's resources.
    thousandths: int
    # How Go prints it: `binary` as in 1Ki, `exponent` as in 1e3, or else `decimal`.
    notation: str


def parse_quantity(written: object) -> Quantity | None:
    match = _QUANTITY.fullmatch(str(written).strip())
    if match is None:
        return None
    sign, whole, fraction, binary, decimal, exponent = match.groups("")
    power = 3 - len(fraction) + _POWERS_OF_TEN.get(decimal, 0) + int(exponent or 0)
    amount = int(sign + whole + fraction) << _POWERS_OF_TWO.get(binary, 0)
    amount = amount * 10**power if power >= 0 else -(-amount // 10**-power)
    # A whole amount that is no multiple of the first unit is printed bare in every notation.
    if amount and binary and amount % 1_024_000 == 0:
        return Quantity(amount, "binary")
    if amount and exponent and (amount % 1_000_000 == 0 or amount % 1000):
        return Quantity(amount, "exponent")
    return Quantity(amount, "decimal")
