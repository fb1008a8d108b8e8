"""The objects of one namespace, through restamp's own client, for tests that are not async."""

import base64
import json

from restamp.kube.client import MERGE_PATCH
from tests.support import objects as o
from tests.support.kinds import KINDS


class Space:
    """`run` takes a coroutine and returns its result. A refusal is raised as an ApiError."""

    def __init__(self, client, run, namespace):
        self.client, self.run, self.namespace = client, run, namespace
        # Of the last request.
        self.warnings = []

    def path(self, kind, name=""):
        return KINDS[kind].path(self.namespace, name)

    def send(self, method, path, body=None, **params):
        content_type = MERGE_PATCH if method == "PATCH" else "application/json"
        reply = self.run(self.client.request(method, path, body, params, content_type=content_type))
        self.warnings = reply.warnings
        return reply.body

    def create(self, *objects, **params):
        """Returns the last one as stored."""
        objects = map(with_data, objects)
        return [self.send("POST", self.path(obj["kind"]), obj, **params) for obj in objects][-1]

    def get(self, name, kind="Deployment"):
        """None if there is no such object."""
        return self.run(self.client.get(self.path(kind, name)))

    def all(self, kind, **params):
        return self.send("GET", self.path(kind), **params)["items"]

    def names(self, kind, **params):
        return [obj["metadata"]["name"] for obj in self.all(kind, **params)]

    def patch(self, name, body, kind="Deployment", **params):
        return self.send("PATCH", self.path(kind, name), with_data(body), **params)

    def replace(self, obj, **params):
        """As `kubectl replace` does, it looks up the resourceVersion if the object has none."""
        name, kind = obj["metadata"]["name"], obj["kind"]
        if "resourceVersion" not in obj["metadata"]:
            version = {"resourceVersion": self.get(name, kind)["metadata"]["resourceVersion"]}
            obj = obj | {"metadata": obj["metadata"] | version}
        return self.send("PUT", self.path(kind, name), with_data(obj), **params)

    def delete(self, name, kind="Deployment"):
        self.send("DELETE", self.path(kind, name))

    def annotate(self, name, annotations, kind="Deployment"):
        return self.patch(name, {"metadata": {"annotations": annotations}}, kind)

    def set_status(self, name, kind="Deployment", **status):
        return self.patch(f"{name}/status", {"status": status}, kind)

    def set_secret(self, name, **data):
        return self.patch(name, {"stringData": data}, "Secret")

    def set_config_map(self, name, **data):
        return self.patch(name, {"data": data}, "ConfigMap")

    def set_image(self, name, image, kind="Deployment"):
        obj = self.get(name, kind)
        o.template_of(obj)["spec"]["containers"][0]["image"] = image
        return self.patch(name, {"spec": obj["spec"]}, kind)

    def secret(self, name):
        """Its values, as text."""
        data = self.get(name, "Secret").get("data", {})
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def stamp(self, name, kind="Deployment"):
        return o.stamp_of(self.get(name, kind))

    def record(self, name, kind="Deployment"):
        return json.loads(o.record_of(self.get(name, kind)) or "null")

    def stored(self, name, kind="Deployment"):
        """The `status` of its WorkloadStatus."""
        return self.get(f"{kind.lower()}-{name}", "WorkloadStatus")["status"]

    def state(self, name, kind="Deployment"):
        return self.stored(name, kind).get("state", {})

    def events(self, name, reason):
        """Their messages, oldest first."""
        return [event["message"] for event in self._events(name) if event["reason"] == reason]

    def reasons(self, name):
        """Of all its Events, oldest first."""
        return [event["reason"] for event in self._events(name)]

    def _events(self, name):
        found = self.all("Event", fieldSelector=f"involvedObject.name={name}")
        return sorted(found, key=lambda event: int(event["metadata"]["resourceVersion"]))


def with_data(obj):
    """With a Secret's stringData encoded into its data. None still removes a key."""
    if "stringData" not in obj:
        return obj
    texts = obj["stringData"].items()
    data = {key: text and base64.b64encode(text.encode()).decode() for key, text in texts}
    rest = {key: value for key, value in obj.items() if key != "stringData"}
    return rest | {"data": obj.get("data", {}) | data}
