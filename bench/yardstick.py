"""The yardsticks: the least that a FastAPI webhook can do. Arguments: PORT CERTIFICATE KEY."""

import base64
import json
import sys

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from tests.support import objects as o

app = FastAPI()


@app.post("/empty")
async def allow(request: Request):
    return _allowed((await request.json())["request"]["uid"])


@app.post("/stamping")
async def stamp(request: Request):
    """Writes annotations as restamp does, but reads and decides nothing."""
    uid = (await request.json())["request"]["uid"]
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
