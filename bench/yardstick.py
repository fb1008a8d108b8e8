"""The yardsticks: the least that a FastAPI webhook can do. Arguments: PORT CERTIFICATE KEY."""

import asyncio
import base64
import json
import os
import sys
from contextlib import asynccontextmanager
from functools import partial

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from restamp.cache.shared_reads import SharedReads
from restamp.kube.client import METADATA, connect
from restamp.kube.login import Credentials
from restamp.kube.resources import NAMESPACES, source_path
from restamp.model.references import sites
from restamp.model.source import SourceId
from tests.support import objects as o


@asynccontextmanager
async def _connected(app):
    async with connect(Credentials(os.environ["KUBECONFIG"])) as client:
        app.state.clock = client.clock
        app.state.reads = SharedReads(partial(client.get, accept=METADATA), client.clock)
        yield


app = FastAPI(lifespan=_connected)


@app.post("/empty")
async def allow(request: Request):
    return _allowed((await request.json())["request"]["uid"])


@app.post("/stamping")
async def stamp(request: Request):
    """Writes annotations as restamp does, but reads and decides nothing."""
    return _stamped((await request.json())["request"]["uid"])


@app.post("/reading")
async def read_and_stamp(request: Request):
    """Also makes restamp's live reads, of the namespace and the sources. It decides nothing."""
    review, since = (await request.json())["request"], app.state.clock.monotonic()
    namespace, template = review["namespace"], o.template_of(review["object"])
    paths = [source_path(SourceId(site.kind, namespace, site.name)) for site in sites(template)]
    paths.append(NAMESPACES.path(name=namespace))
    await asyncio.gather(*(app.state.reads.read(path, since) for path in paths))
    return _stamped(review["uid"])


def _stamped(uid):
    patch = [
        {"op": "add", "path": "/metadata/annotations/record", "value": uid * 4},
        {"op": "add", "path": "/spec/template/metadata/annotations", "value": {o.STAMP: uid}},
    ]
    encoded = base64.b64encode(json.dumps(patch).encode()).decode()
    return _allowed(uid, patchType="JSONPatch", patch=encoded)


def _allowed(uid, **more):
    response = {"uid": uid, "allowed": True, **more}
    return JSONResponse(
        {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}
    )


if __name__ == "__main__":
    port, certificate, key = sys.argv[1:]
    tls = {"ssl_certfile": certificate, "ssl_keyfile": key}
    uvicorn.run(app, port=int(port), access_log=False, timeout_keep_alive=120, **tls)
