"""Asks the API server what the current credentials may do."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from restamp.errors import ApiError
from restamp.kube.client import Client
from restamp.kube.resources import ACCESS_REVIEWS, RULES_REVIEWS, Resource
from restamp.model.objects import Json, entries, mapping

# From this many namespaces on, list each namespace's rules first. One such review replaces about
# thirty reviews of single permissions.
_MANY_NAMESPACES = 4


class Permission(NamedTuple):
    verb: str
    resource: Resource
    namespace: str = ""
    name: str = ""

    def __str__(self) -> str:
        one = f" {self.name}" if self.name else ""
        where = f" in {self.namespace}" if self.namespace else ""
        return f"{self.verb} {self.resource}{one}{where}"

    def is_granted_by(self, rule: Json) -> bool:
        resource, names = self.resource, rule.get("resourceNames")
        asked = {"verbs": self.verb, "apiGroups": resource.group, "resources": resource.plural}
        is_covered = all({word, "*"} & set(rule.get(field) or ()) for field, word in asked.items())
        return is_covered and (not names or self.name in names)


async def lacking(client: Client, wanted: Iterable[Permission]) -> list[Permission]:
    """Returns the wanted permissions that the current credentials do not have."""
    slots = asyncio.Semaphore(4)

    async def is_allowed(permission: Permission) -> bool:
        plural, _, subresource = permission.resource.plural.partition("/")
        attributes = {
            "verb": permission.verb,
            "group": permission.resource.group,
            "resource": plural,
            "subresource": subresource,
            "namespace": permission.namespace,
            "name": permission.name,
        }
        async with slots:
            review = {"spec": {"resourceAttributes": attributes}}
            reply = await client.create(ACCESS_REVIEWS.path(), review)
        return mapping(reply, "status").get("allowed") is True

    async def rules_in(namespace: str) -> list[Json]:
        async with slots:
            with suppress(ApiError):
                review = {"spec": {"namespace": namespace}}
                reply = await client.create(RULES_REVIEWS.path(), review)
                return entries(mapping(reply, "status"), "resourceRules")
        return []

    permissions = list(wanted)
    namespaces = sorted({permission.namespace for permission in permissions} - {""})
    if len(namespaces) >= _MANY_NAMESPACES:
        # Not every authorizer lists its rules, so a permission that no rule grants is still
        # checked.
        rules = dict(zip(namespaces, await asyncio.gather(*map(rules_in, namespaces)), strict=True))
        permissions = [
            p for p in permissions if not any(map(p.is_granted_by, rules.get(p.namespace, ())))
        ]
    answers = await asyncio.gather(*map(is_allowed, permissions))
    return [p for p, allowed in zip(permissions, answers, strict=True) if not allowed]
