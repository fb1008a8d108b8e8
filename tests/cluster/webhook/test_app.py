"""The webhook's port, called by something other than the API server."""

import base64
import json
import socket
import ssl

import httpx
import pytest

from tests.support import objects as o

DEPLOYMENTS = {"group": "apps", "version": "v1", "resource": "deployments"}


@pytest.fixture
def endpoint(ns, cluster):
    config = cluster.get("restamp", "MutatingWebhookConfiguration")["webhooks"][0]["clientConfig"]
    tls = ssl.create_default_context(cadata=base64.b64decode(config["caBundle"]).decode())
    with httpx.Client(verify=tls, trust_env=False) as client:
        client.url, client.tls = config["url"], tls
        yield client


def review(ns, new, old=None, **more):
    operation = "CREATE" if old is None else "UPDATE"
    request = {"uid": "u-1", "resource": DEPLOYMENTS, "namespace": ns.name, "operation": operation}
    request |= {"object": new, "oldObject": old, **more}
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"hunter2",
        b"\xff\xfe",
        b"[]",
        b'{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview"}',
        b'{"apiVersion":"admission.k8s.io/v1","kind":"hunter2","request":{"uid":"1"}}',
        b'{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":7}}',
        pytest.param(b"[" * 1_000_000, id="deep"),
        pytest.param(b'{"request":{"object":' + b'{"a":' * 5000 + b"1" + b"}" * 5002, id="nested"),
    ],
)
def test_what_is_not_a_review_gets_400(endpoint, body):
    reply = endpoint.post(endpoint.url, content=body)
    assert (reply.status_code, reply.text[:23]) == (400, "not an AdmissionReview:")
    assert "hunter2" not in reply.text


@pytest.mark.parametrize("chunked", [False, True], ids=["declared", "chunked"])
def test_an_oversized_body_gets_413_before_it_ends(endpoint, restamp, chunked):
    over = 8 * 1024 * 1024 + 1
    head = b"Transfer-Encoding: chunked" if chunked else b"Content-Length: %d" % over
    unfinished = b"%x\r\n" % (2 * over) + b"x" * over if chunked else b"x"
    plain = socket.create_connection(("127.0.0.1", restamp.port), timeout=30)
    with endpoint.tls.wrap_socket(plain, server_hostname="127.0.0.1") as connection:
        connection.sendall(b"POST / HTTP/1.1\r\nHost: x\r\n" + head + b"\r\n\r\n" + unfinished)
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    "obj",
    [
        None,
        {},
        [],
        {"metadata": None, "spec": None},
        {"metadata": {"annotations": None}, "spec": {"template": {"metadata": None, "spec": None}}},
        {"metadata": 7, "spec": {"template": {"spec": {"containers": [None, {"env": 3}]}}}},
        {"metadata": {"annotations": {o.RECORD: "[[[", "n": 1}}, "spec": {"template": {"x": 1}}},
        o.workload("web", o.env_from("../../nodes"), o.env("db", "a"), unknown={"field": 1}),
    ],
)
def test_an_odd_object_is_admitted(ns, endpoint, obj):
    for body in (
        review(ns, obj),
        review(ns, obj, o.workload("web")),
        review(ns, o.workload("w"), obj),
    ):
        response = endpoint.post(endpoint.url, json=body).json()["response"]
        assert (response["uid"], response["allowed"]) == ("u-1", True)


def test_a_caller_without_the_token_learns_nothing_about_secrets(ns, endpoint, restamp):
    def ask(url):
        web = o.workload("web", o.env("db", "password"))
        touch = review(ns, web, web, options={"fieldManager": "restamp-roll"})
        return [endpoint.post(url, json=body).text for body in (review(ns, web), touch)]

    guess = f"{restamp.url}/mutate/{'0' * 32}"
    absent = ask(guess), ask(endpoint.url)
    ns.create(o.secret("db", password="1"))
    assert ask(guess) == ask(restamp.url) == absent[0]
    assert ask(endpoint.url) != absent[1]


def test_the_patch_is_minimal(ns, endpoint):
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    stored = ns.get("web")
    assert "patch" not in endpoint.post(endpoint.url, json=review(ns, stored, stored)).text

    erased = ns.get("web")
    o.template_of(erased)["metadata"]["annotations"] = {}
    response = endpoint.post(endpoint.url, json=review(ns, erased, stored)).json()["response"]
    path = "/spec/template/metadata/annotations/restamp.dev~1config-hash"
    assert json.loads(base64.b64decode(response["patch"])) == [
        {"op": "add", "path": path, "value": o.stamp_of(stored)}
    ]
