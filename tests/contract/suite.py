"""What the API stand-in does, as tests that the real API server must pass too.

tests/sim and tests/cluster each run this class, with fixtures of their own:

- `api` and `elsewhere`: a Space each, in empty namespaces, with the ConfigTemplate CRD installed
- `webhook`: a Webhook, registered for `api` at the path /hook
- `expired`: a resourceVersion too old to watch ConfigTemplates from
"""

import asyncio
import re
from contextlib import aclosing
from functools import partial

import pytest

from restamp.errors import ApiError
from restamp.kube.client import JSON, MERGE_PATCH, METADATA, METADATA_LIST
from tests.support import objects as o

TEMPLATE = o.config_template("web", {"a": "1"})
# For each kind whose generation or status restamp reads: an object, a new spec, and a status.
WITH_STATUS = {
    "Deployment": (o.workload("web"), {"minReadySeconds": 1}, {"replicas": 7}),
    "StatefulSet": (o.workload("web", kind="StatefulSet"), {"minReadySeconds": 1}, {"replicas": 7}),
    "DaemonSet": (o.workload("web", kind="DaemonSet"), {"minReadySeconds": 1}, {"numberReady": 7}),
    "CronJob": (
        o.workload("web", kind="CronJob"),
        {"suspend": True},
        {"lastScheduleTime": "2020-01-01T00:00:00Z"},
    ),
    "ConfigTemplate": (TEMPLATE, {"files": {"a": "2"}}, {"observedGeneration": 7}),
}
OTHER_UID = {"uid": "00000000-0000-0000-0000-000000000000"}
MARK = [{"op": "add", "path": "/spec/template/metadata/annotations", "value": {"mark": "1"}}]


def version(obj):
    return int(obj["metadata"]["resourceVersion"])


def generation(obj):
    return obj["metadata"]["generation"]


def refusal(call, *arguments):
    with pytest.raises(ApiError) as caught:
        call(*arguments)
    return caught.value.status


def managers(obj):
    """For each field manager, the keys that it owns and the time of its entry."""
    return {
        entry["manager"]: (
            "".join(key[2:] for key in sorted(entry["fieldsV1"].get("f:data", ()))),
            entry["time"],
        )
        for entry in obj["metadata"]["managedFields"]
    }


async def watch(api, kind, since, count=None, accept=JSON, seconds=30, **params):
    """The first `count` events, or all until the server ends the watch."""
    params, found = params | {"resourceVersion": str(since)}, []
    events = api.client.watch(api.path(kind), params, seconds, accept, lambda: None)
    async with aclosing(events):
        async for event in events:
            found.append((event["type"], event["object"]))
            if len(found) == count:
                break
    return found


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


class Contract:
    # The store.

    def test_create_fills_in_what_identifies_an_object(self, api):
        made = api.send("POST", api.path("ConfigMap"), {"metadata": {"name": "a"}})
        assert made == api.get("a", "ConfigMap")
        assert (made["apiVersion"], made["kind"]) == ("v1", "ConfigMap")
        assert made["metadata"]["namespace"] == api.namespace
        assert re.fullmatch(r"[-\d]{10}T[:\d]{8}Z", made["metadata"]["creationTimestamp"])
        assert refusal(api.create, o.config_map("a")) == 409
        api.delete("a", "ConfigMap")
        assert api.create(o.config_map("a"))["metadata"]["uid"] != made["metadata"]["uid"]

    def test_what_is_absent_is_404(self, api):
        absent = {"metadata": {"name": "a", "resourceVersion": "5"}}
        for method, body in (("GET", None), ("PUT", absent), ("PATCH", {}), ("DELETE", None)):
            assert refusal(api.send, method, api.path("Secret", "a"), body) == 404
        assert refusal(api.send, "GET", "/apis/absent.example.com/v1/things") == 404

    def test_only_a_write_that_changes_something_gets_a_new_version(self, api):
        made = api.create(o.config_map("a", x="1"))
        assert version(api.replace(made)) == version(made)
        assert version(api.patch("a", {}, "ConfigMap")) == version(made)
        assert version(api.set_config_map("a", x="1")) == version(made)
        assert version(api.set_config_map("a", x="2")) > version(made)

    def test_a_write_from_an_old_version_conflicts(self, api):
        old = api.create(o.config_map("a", x="1"))
        new = api.set_config_map("a", x="2")
        seen, path = {"resourceVersion": str(version(old))}, api.path("ConfigMap", "a")
        assert refusal(api.replace, old) == 409
        assert refusal(api.send, "PATCH", path, {"metadata": seen}) == 409
        assert refusal(api.send, "DELETE", path, {"preconditions": seen}) == 409
        assert api.get("a", "ConfigMap") == new
        api.run(api.client.delete(path, str(version(new))))
        assert api.get("a", "ConfigMap") is None

    def test_a_write_that_names_another_uid_is_refused(self, api):
        made = api.create(o.workload("web"), TEMPLATE)
        patch = {"metadata": OTHER_UID, "status": {"observedGeneration": 1}}
        assert refusal(api.patch, "web", patch, "ConfigTemplate") == 422
        assert refusal(api.patch, "web/status", patch) == 422
        assert refusal(api.replace, made | {"metadata": made["metadata"] | OTHER_UID}) == 409

    def test_a_patch_of_a_custom_resources_status_heeds_the_version_and_not_the_uid(self, api):
        made, status = api.create(TEMPLATE), {"status": {"observedGeneration": 1}}
        patched = api.patch("web/status", status | {"metadata": OTHER_UID}, "ConfigTemplate")
        assert patched["status"] == status["status"]
        assert patched["metadata"]["uid"] == made["metadata"]["uid"]
        late = status | {"metadata": {"resourceVersion": str(version(made))}}
        assert refusal(api.patch, "web/status", late, "ConfigTemplate") == 409

    def test_replace_drops_what_it_leaves_out_and_keeps_the_identity(self, api):
        made = api.create(o.config_map("a", {"note": "1"}, x="1"))
        replaced = api.replace(o.config_map("a", y="2"))
        assert (replaced["data"], o.annotations_of(replaced)) == ({"y": "2"}, {})
        for field in ("uid", "creationTimestamp"):
            assert replaced["metadata"][field] == made["metadata"][field]

    def test_a_merge_patch_merges_maps_removes_nulls_and_replaces_lists(self, api):
        variables = [{"name": "a", "value": "1"}, {"name": "b", "value": "2"}]
        api.create(o.config_template("t", {"x": "1", "y": "1"}, {"env": variables}))
        patch = {"files": {"x": None, "z": "2"}, "vars": variables[1:]}
        spec = api.patch("t", {"spec": patch}, "ConfigTemplate")["spec"]
        assert (spec["files"], spec["vars"]) == ({"y": "1", "z": "2"}, variables[1:])

    @pytest.mark.parametrize("kind", ["Secret", "ConfigMap"])
    def test_managed_fields_show_who_last_changed_a_key_and_when_it_last_wrote(self, api, kind):
        def patch(manager, body):
            return managers(api.patch("a", body, kind, fieldManager=manager))

        first = {"metadata": {"name": "a"}, "data": dict.fromkeys("wxyz", "MA==")}
        made = api.send("POST", api.path(kind), first, fieldManager="maker")
        ((keys, created),) = managers(made).values()
        assert keys == "wxyz"
        api.run(asyncio.sleep(1.1))
        assert patch("editor", {"data": {"x": "MA=="}}) == {"maker": ("wxyz", created)}
        assert patch("maker", {"data": {"w": None}}) == {"maker": ("xyz", created)}
        found = patch("editor", {"data": {"x": "MQ==", "y": None}})
        assert (found["maker"], found["editor"][0]) == (("z", created), "x")
        assert found["editor"][1] > created
        keys, labelled = patch("maker", {"metadata": {"labels": {"a": "1"}}})["maker"]
        assert (keys, labelled > created) == ("z", True)

        stored = api.get("a", kind)
        metadata = {"name": "a", "resourceVersion": str(version(stored))}
        back = {"metadata": metadata, "data": dict.fromkeys("xz", "MA==")}
        found = managers(api.send("PUT", api.path(kind, "a"), back, fieldManager="replacer"))
        assert (found.keys(), found["replacer"][0]) == ({"maker", "replacer"}, "x")
        assert found["maker"] == ("z", labelled)

    def test_a_dry_run_stores_nothing(self, api):
        api.create(o.config_map("a"), dryRun="All")
        made = api.create(o.config_map("a", x="1"))
        tried = api.patch("a", {"data": {"x": "2"}}, "ConfigMap", dryRun="All")
        assert (tried["data"], version(tried)) == ({"x": "2"}, version(made))
        assert api.get("a", "ConfigMap") == made

    @pytest.mark.parametrize("kind", WITH_STATUS)
    def test_generation_follows_the_spec_and_status_is_written_apart(self, api, kind):
        obj, spec, status = WITH_STATUS[kind]
        (field,) = status

        def state(obj):
            return generation(obj), obj.get("status", {}).get(field) == status[field]

        assert state(api.create(obj | {"status": status})) == (1, False)
        assert state(api.patch("web", {"status": status}, kind)) == (1, False)
        assert state(api.patch("web/status", {"spec": spec, "status": status}, kind)) == (1, True)
        assert state(api.patch("web", {"metadata": {"labels": {"a": "1"}}}, kind)) == (1, True)
        assert state(api.patch("web", {"spec": spec, "status": None}, kind)) == (2, True)
        assert generation(api.annotate("web", {"a": "1"}, kind)) == 2 + (kind == "Deployment")

    def test_lists_are_sorted_and_select(self, api, elsewhere):
        api.create(o.secret("b", labels={"x": "1", "y": "1"}), o.secret("a", labels={"x": "1"}))
        last = elsewhere.create(o.secret("a"))
        assert api.names("Secret") == api.names("Secret", labelSelector="") == ["a", "b"]
        assert api.names("Secret", labelSelector="x=1,y=1") == ["b"]
        assert api.names("Secret", fieldSelector="metadata.name=a") == ["a"]
        everywhere = api.send("GET", "/api/v1/secrets", fieldSelector="metadata.name=a")
        found = {obj["metadata"]["namespace"] for obj in everywhere["items"]}
        assert found >= {api.namespace, elsewhere.namespace}
        assert version(everywhere) >= version(last)

    def test_a_list_at_an_exact_version_gives_what_was_there_then(self, api):
        def listed(at):
            exact = {"resourceVersion": str(at), "resourceVersionMatch": "Exact"}
            found = api.send("GET", api.path("Secret"), fieldSelector="metadata.name=db", **exact)
            assert version(found) == at
            return [(version(obj), obj["data"]) for obj in found["items"]]

        before = api.create(o.secret("other", a="0"))
        first, second = api.create(o.secret("db", a="1")), api.set_secret("db", a="2")
        api.delete("db", "Secret")
        after = api.set_secret("other", a="3")
        for state in (first, second):
            assert listed(version(state)) == [(version(state), state["data"])]
        assert listed(version(before)) == listed(version(after)) == []

    def test_events_are_selected_by_source_and_subject(self, api):
        for name, component in (("a", "restamp"), ("b", "other")):
            about = {"kind": "Deployment", "namespace": api.namespace, "name": name}
            event = {"involvedObject": about, "source": {"component": component}}
            api.create(event | {"kind": "Event", "metadata": {"name": name}})
        assert api.names("Event", fieldSelector="source=restamp") == ["a"]
        assert api.names("Event", fieldSelector="involvedObject.name=b") == ["b"]

    def test_metadata_comes_without_the_data(self, api):
        before = api.send("GET", api.path("Secret"))
        made = api.create(o.secret("a", x="1"))
        one = api.run(api.client.get(api.path("Secret", "a"), accept=METADATA))
        (listed,) = api.run(api.client.get(api.path("Secret"), accept=METADATA_LIST))["items"]
        ((_, watched),) = api.run(watch(api, "Secret", version(before), 1, METADATA))
        for obj in (one, listed, watched):
            assert (obj["metadata"], obj.get("data")) == (made["metadata"], None)

    def test_discovery_and_access_reviews(self, api):
        assert "restamp.dev" in [group["name"] for group in api.send("GET", "/apis")["groups"]]
        served = api.send("GET", "/apis/restamp.dev/v1alpha1")["resources"]
        assert "configtemplates" in [resource["name"] for resource in served]
        assert refusal(api.send, "GET", "/apis/absent.example.com/v1") == 404
        asked = {"spec": {"resourceAttributes": {"verb": "get", "resource": "secrets"}}}
        assert api.send("POST", api.path("SelfSubjectAccessReview"), asked)["status"]["allowed"]

    # Watches.

    def test_a_watch_replays_each_change_after_its_version(self, api, elsewhere):
        first = api.create(o.secret("a", x="1"))
        elsewhere.create(o.secret("a"))
        edited, made = api.set_secret("a", x="2"), api.create(o.secret("b"))
        api.delete("a", "Secret")
        *events, (last, deleted) = api.run(watch(api, "Secret", version(first), 3))
        assert events == [("MODIFIED", edited), ("ADDED", made)]
        assert (last, deleted["data"]) == ("DELETED", edited["data"])
        assert version(deleted) > version(made)

    def test_an_open_watch_gets_what_it_selects_and_ends_at_its_timeout(self, api):
        since = version(api.create(o.secret("a")))

        async def story():
            selected = watch(api, "Secret", since, seconds=2, fieldSelector="metadata.name=c")
            watching = asyncio.create_task(selected)
            for name in "bc":
                await api.client.create(api.path("Secret"), {"metadata": {"name": name}})
            return await watching

        assert api.run(story()) == [("ADDED", api.get("c", "Secret"))]

    def test_a_watch_from_an_expired_version_is_410(self, api, expired):
        assert refusal(api.run, watch(api, "ConfigTemplate", expired)) == 410

    def test_a_watch_from_a_future_version_is_silent(self, api):
        """So it is after a restore from backup that has not raised the revision."""
        future = version(api.create(o.secret("a"))) + 10**6

        async def story():
            watching = asyncio.create_task(watch(api, "Secret", future, seconds=1))
            await api.client.create(api.path("Secret"), {"metadata": {"name": "b"}})
            return await watching

        assert api.run(story()) == []

    # Admission.

    def test_the_webhook_is_told_of_a_create(self, api, webhook):
        api.create(o.workload("web"))
        (request,) = webhook.requests
        assert webhook.addresses == ["/hook?timeout=2s"]
        assert request["resource"] == {"group": "apps", "version": "v1", "resource": "deployments"}
        assert (request["operation"], request["namespace"]) == ("CREATE", api.namespace)
        assert (request["oldObject"], request["dryRun"]) == (None, False)
        assert "fieldManager" not in request["options"]
        assert request["userInfo"]["username"]
        assert request["object"]["metadata"]["namespace"] == api.namespace
        assert not request["object"]["metadata"].get("creationTimestamp")

    def test_an_empty_patch_calls_the_webhook_and_stores_only_what_it_changes(self, api, webhook):
        made = api.create(o.workload("web"))
        assert version(api.patch("web", {}, fieldManager="toucher")) == version(made)
        request = webhook.requests[-1]
        assert (request["operation"], request["options"]["fieldManager"]) == ("UPDATE", "toucher")
        assert request["object"]["spec"] == request["oldObject"]["spec"] == made["spec"]

        webhook.patch, webhook.warnings = MARK, ['say "hello"']
        marked = api.patch("web", {})
        assert api.warnings == ['say "hello"']
        assert (o.annotations_of(o.template_of(marked)), generation(marked)) == ({"mark": "1"}, 2)
        assert api.get("web") == marked

    def test_a_dry_run_shows_the_webhooks_patch(self, api, webhook):
        made = api.create(o.workload("web"))
        webhook.patch = MARK
        assert o.annotations_of(o.template_of(api.patch("web", {}, dryRun="All"))) == {"mark": "1"}
        assert webhook.requests[-1]["dryRun"] is True
        assert api.get("web") == made

    def test_the_webhook_is_not_called_outside_its_rules(self, api, elsewhere, webhook):
        api.create(o.workload("web"))
        webhook.reset()
        api.set_status("web", replicas=1)
        api.delete("web")
        api.create(o.workload("web", kind="StatefulSet"))
        api.create(o.workload("web") | {"metadata": {"name": "web", "labels": {"skip": "1"}}})
        elsewhere.create(o.workload("web"))
        assert webhook.requests == []
        api.patch("web", {"metadata": {"labels": None}})
        api.patch("web", {"metadata": {"labels": {"skip": "1"}}})
        assert len(webhook.requests) == 2

    @pytest.mark.parametrize("trouble", ["is_broken", "is_held"])
    def test_a_webhook_that_fails_or_times_out_is_ignored(self, api, webhook, trouble):
        webhook.patch = MARK
        setattr(webhook, trouble, True)
        assert o.annotations_of(o.template_of(api.create(o.workload("web")))) == {}
        assert (len(webhook.requests), api.warnings) == (1, [])

    def test_a_patch_starts_again_if_another_write_lands_during_admission(self, api, webhook):
        api.create(o.workload("web"))
        webhook.reset()
        webhook.patch, webhook.is_held = MARK, True
        path, status = api.path("Deployment", "web"), {"status": {"replicas": 7}}
        patch = partial(api.client.request, "PATCH", content_type=MERGE_PATCH)

        async def story():
            touching = asyncio.create_task(patch(path, {}))
            await until(lambda: webhook.requests)
            await patch(f"{path}/status", status)
            webhook.is_held = False
            return (await touching).body

        assert api.run(story())["status"]["replicas"] == 7
        seen = [r["oldObject"].get("status", {}).get("replicas") for r in webhook.requests]
        assert (seen[0], seen[-1]) == (None, 7)
