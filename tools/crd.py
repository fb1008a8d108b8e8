"""The CRDs as files. The server has those of the status objects, since it can apply them."""

import yaml

from restamp.features.templates.template import KIND
from restamp.kube.resources import SOURCE_STATUSES, WORKLOAD_STATUSES
from restamp.server.definitions import DEFINITIONS
from tools.manifests import NOTE


def text(description, **more):
    return {"type": "string", "description": description, **more}


def record(description, required=(), rules=None, **properties):
    schema = {"type": "object", "description": description, "properties": properties}
    schema |= {"required": list(required)} if required else {}
    return schema | checked(rules)


def checked(rules):
    validations = [{"rule": rule, "message": message} for rule, message in (rules or {}).items()]
    return {"x-kubernetes-validations": validations} if validations else {}


def one_of(*fields):
    rule = f"[{', '.join(f'has(self.{field})' for field in fields)}].exists_one(set, set)"
    return {rule: f"give exactly one of {', '.join(fields)}"}


def name(description):
    return text(description, maxLength=253, pattern=r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$")


def reference(kind, with_key):
    fields = {"name": name("Its name, in this namespace.")}
    fields |= {"key": text("The key.", minLength=1, maxLength=253)} if with_key else {}
    optional = {"type": "boolean", "description": "Whether it may be absent."}
    return record(f"A {kind}.", list(fields), **fields, optional=optional)


def array(items, most, description):
    return {"type": "array", "description": description, "maxItems": most, "items": items}


VARIABLE = record(
    "One variable.",
    ["name"],
    {"!(has(self.value) && has(self.valueFrom))": "give value or valueFrom, not both"},
    name=text("Its name.", pattern=r"^[^|()=\s]+$", maxLength=253),
    value=text("Its value, in which $(NAME) is an earlier variable."),
    valueFrom=record(
        "Where its value comes from.",
        rules=one_of("secretKeyRef", "configMapKeyRef", "fieldRef"),
        secretKeyRef=reference("Secret", True),
        configMapKeyRef=reference("ConfigMap", True),
        fieldRef=record(
            "A field of this ConfigTemplate.",
            ["fieldPath"],
            fieldPath=text("The field.", enum=["metadata.name", "metadata.namespace"]),
        ),
    ),
)
VARIABLES = record(
    "Every key of a source as a variable.",
    rules=one_of("secretRef", "configMapRef"),
    prefix=text("Put before each key.", maxLength=253),
    secretRef=reference("Secret", False),
    configMapRef=reference("ConfigMap", False),
)
FILES = {
    "type": "object",
    "description": "The output's keys, each with text in which $(NAME|filter) is replaced.",
    "minProperties": 1,
    "maxProperties": 100,
    "additionalProperties": {"type": "string"},
}
CONDITION = record(
    "A condition.",
    ["type", "status", "reason", "lastTransitionTime"],
    type=text("Ready."),
    status=text("True or False."),
    reason=text("Why, in one word."),
    message=text("Why, with file and line. It never holds a value."),
    observedGeneration={"type": "integer"},
    lastTransitionTime=text("When the status last changed.", format="date-time"),
)
SCHEMA = record(
    "Config files with values from Secrets and ConfigMaps in them.",
    ["spec"],
    apiVersion={"type": "string"},
    kind={"type": "string"},
    metadata={"type": "object"},
    spec=record(
        "What to render.",
        ["files"],
        vars=array(VARIABLE, 200, "As a container's env."),
        varsFrom=array(VARIABLES, 20, "As a container's envFrom."),
        files=FILES,
        output=record(
            "The object to write.",
            name=name("Default: the template's name."),
            kind=text("Default: Secret if any input is one.", enum=["Secret", "ConfigMap"]),
        ),
    ),
    status=record(
        "What was rendered.",
        observedGeneration={"type": "integer"},
        conditions=array(CONDITION, 8, "Ready, once restamp has looked at it."),
        output=record(
            "The last good output.", kind=text("Kind."), name=text("Name."), uid=text("UID.")
        ),
    ),
)
_READY = '.status.conditions[?(@.type=="Ready")]'
COLUMNS = {
    "Ready": f"{_READY}.status",
    "Kind": ".status.output.kind",
    "Output": ".status.output.name",
    "Message": f"{_READY}.message",
}


def crd():
    columns = [{"name": n, "type": "string", "jsonPath": path} for n, path in COLUMNS.items()]
    columns.append({"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"})
    version = {
        "name": KIND.version,
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "additionalPrinterColumns": columns,
        "schema": {"openAPIV3Schema": SCHEMA},
    }
    names = {"kind": KIND.name, "plural": KIND.resource, "singular": KIND.name.lower()}
    definition = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{KIND.resource}.{KIND.group}"},
        "spec": {"group": KIND.group, "scope": "Namespaced", "names": names, "versions": [version]},
    }
    return _file(definition)


def source_statuses():
    return _file(DEFINITIONS[SOURCE_STATUSES])


def workload_statuses():
    return _file(DEFINITIONS[WORKLOAD_STATUSES])


def _file(definition):
    return NOTE + yaml.safe_dump(definition, sort_keys=False, width=100)
