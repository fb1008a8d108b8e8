"""The least that a FastAPI webhook can do, as the yardstick: PORT CERTIFICATE KEY."""

import sys

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

app = FastAPI()


@app.post("/")
async def admit(request: Request):
    response = {"uid": (await request.json())["request"]["uid"], "allowed": True}
    return JSONResponse(
        {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}
    )


if __name__ == "__main__":
    port, certificate, key = sys.argv[1:]
    tls = {"ssl_certfile": certificate, "ssl_keyfile": key}
    uvicorn.run(app, port=int(port), access_log=False, timeout_keep_alive=120, **tls)
