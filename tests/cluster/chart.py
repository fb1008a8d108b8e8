"""Reads the objects that the chart renders."""

import inspect

from restamp.cli import serve
from restamp.server.settings import load_settings
from tests.support import objects as o


def one(objects, kind):
    (found,) = (obj for obj in objects if obj["kind"] == kind)
    return found


def arguments(objects):
    return o.template_of(one(objects, "Deployment"))["spec"]["containers"][0]["args"][1:]


def settings_of(objects):
    pairs = (argument[2:].partition("=") for argument in arguments(objects))
    flags = {}
    for name, _, value in pairs:
        field = name.replace("-", "_")
        flags[field] = f"{flags[field]},{value}" if field in flags else value or True
    assert flags.keys() <= inspect.signature(serve.command).parameters.keys()
    return load_settings(flags)
