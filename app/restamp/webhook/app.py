"""The webhook's HTTP side."""

import hmac
from functools import lru_cache

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import ValidationError
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from restamp.clock import Clock
from restamp.kube.client import read_at_most
from restamp.metrics import Metrics
from restamp.model.times import parse_duration
from restamp.webhook.admission import Admission, AdmissionReview, encode_reply

# A review holds two objects, and the API server takes none over 3 MiB.
MAX_BODY = 8 * 1024 * 1024
# Of the API server's timeout, the share that reads may use. The rest is for the reply.
_READING_SHARE = 0.7
_USUAL_TIMEOUT = 5.0


def bare_app() -> FastAPI:
    """No OpenAPI page and no telemetry, which would record the token in the webhook's path."""
    return FastAPI(
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )


def create_app(admission: Admission, clock: Clock, metrics: Metrics) -> FastAPI:
    app = bare_app()

    # Any path: a registration that was just reset has lost its token, and stamps must survive that.
    @app.post("/{path:path}")
    async def mutate(request: Request) -> Response:
        """It parses the body itself, since FastAPI's reply to a bad one would echo it."""
        began = clock.monotonic()
        try:
            body = await _body(request)
        except ClientDisconnect:
            return Response(status_code=400)
        if body is None:
            return PlainTextResponse("the body is over 8 MiB\n", 413, {"Connection": "close"})
        try:
            review = AdmissionReview.model_validate(from_json(body, cache_strings="keys"))
        except ValueError as error:
            return PlainTextResponse(f"not an AdmissionReview: {_first_fault(error)}\n", 400)
        token = request.scope["path"].rpartition("/")[2]
        is_trusted = hmac.compare_digest(token.encode(), admission.key().caller_token.encode())
        decision = await admission.review(
            review.request, is_trusted, _time_to_read(request.scope["query_string"])
        )
        reply = encode_reply(review.request.uid, decision)
        metrics.admission_seconds.observe(clock.monotonic() - began)
        return Response(reply, media_type="application/json")

    return app


async def _body(request: Request) -> bytes | None:
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        return None
    return await read_at_most(request.stream(), MAX_BODY)


def _first_fault(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return f"invalid JSON: {error}"
    fault = error.errors(include_input=False, include_url=False)[0]
    return f"{'.'.join(map(str, fault['loc'])) or 'body'}: {fault['msg']}"


@lru_cache(maxsize=8)
def _time_to_read(query: bytes) -> float:
    """The API server says how long it will wait, as `?timeout=5s`."""
    try:
        timeout = parse_duration(query.removeprefix(b"timeout=").decode())
    except ValueError:
        timeout = _USUAL_TIMEOUT
    return min(timeout, 30) * _READING_SHARE
