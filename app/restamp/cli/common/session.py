"""Connects a command to the cluster. The client is imported late, so that --help starts quickly."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import wraps
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from restamp.cli.common.installation import installation, published_installation
from restamp.cli.common.output import note
from restamp.cli.common.targets import Question, Target, parse_targets
from restamp.errors import ApiError, UsageError, UserError
from restamp.model.kind import WorkloadKind

if TYPE_CHECKING:
    from restamp.cli.common.reader import ClusterReader

# As many as client-go makes.
_RETRIES = 10
T = TypeVar("T")
Command = Callable[..., None]
Namespace = Annotated[
    str | None, typer.Option("--namespace", "-n", help="The namespace. Default: the context's.")
]


@dataclass
class Session:
    """Each parameter is an option of every command that asks a cluster, under kubectl's name."""

    namespace: Namespace = None
    all_namespaces: Annotated[
        bool, typer.Option("--all-namespaces", "-A", help="Every namespace.")
    ] = False
    selector: Annotated[str, typer.Option("--selector", "-l", help="A label selector.")] = ""
    context: Annotated[str | None, typer.Option(help="The kubeconfig's context.")] = None
    kubeconfig: Annotated[str | None, typer.Option(help="The kubeconfig to use.")] = None
    as_user: Annotated[str | None, typer.Option("--as", help="A user to impersonate.")] = None
    as_group: Annotated[
        list[str] | None, typer.Option(help="A group to impersonate. It may be repeated.")
    ] = None
    as_uid: Annotated[str | None, typer.Option(help="A UID to impersonate.")] = None
    # The reader's notes, for the outputs that repeat them.
    notes: dict[str, None] = field(default_factory=dict, init=False)

    def run(self, work: Callable[["ClusterReader"], Awaitable[T]], is_quiet: bool = False) -> T:
        import asyncio

        from restamp.cli.common.reader import ClusterReader
        from restamp.kube.client import connect
        from restamp.kube.login import Credentials

        impersonate = {"as": self.as_user, "as-groups": self.as_group, "as-uid": self.as_uid}
        credentials = Credentials(self.kubeconfig, self.context, impersonate)
        default = self.namespace or credentials.namespace
        namespace = "" if self.all_namespaces else default

        # Not the task's result: asyncio.run makes a repr of that, 70 MiB for 10,000 pods.
        results: list[T] = []

        async def connected() -> None:
            async with connect(credentials, _RETRIES) as client:
                install, kinds = await published_installation(client, namespace)
                reader = ClusterReader(client, install, kinds, namespace, default, self.selector)
                self.notes = reader.notes
                try:
                    results.append(await work(reader))
                finally:
                    for message in () if is_quiet else reader.notes:
                        note(message)

        try:
            asyncio.run(connected())
        except ApiError as error:
            raise UserError(str(error)) from None
        return results[0]


def with_session(*without: str) -> Callable[[Command], Command]:
    """Replaces a command's first parameter with the options of `Session`, except those named."""
    shared = [p for p in inspect.signature(Session).parameters.values() if p.name not in without]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            command(Session(**{p.name: given.pop(p.name) for p in shared}), **given)

        _, *own = inspect.signature(command).parameters.values()
        return with_parameters(run, own + shared)

    return decorate


def with_parameters(
    command: Callable[..., None], parameters: list[Parameter]
) -> Callable[..., None]:
    """Replaces a command's signature, from which Typer builds the command's options."""
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def targets_of(
    words: Sequence[str] | None, session: Session | None, sources: bool = False
) -> list[Target]:
    """A word that is no built-in kind may be one of the server's extra kinds."""

    async def kinds(reader: "ClusterReader") -> Sequence[WorkloadKind]:
        return reader.kinds

    try:
        return parse_targets(words or (), installation()[1], sources)
    except UsageError:
        with suppress(UserError):
            if session:
                return parse_targets(words or (), session.run(kinds, is_quiet=True), sources)
        raise


def question_of(
    session: Session, wanted: Sequence[Target], keys: Sequence[str] | None
) -> Question | None:
    """The sources and keys that the command asks about, or None if it asks about workloads."""
    sources = list(dict.fromkeys((kind, name) for kind, name in wanted if isinstance(kind, str)))
    if not sources:
        if keys:
            raise UsageError("--key goes with a source, such as secret/db")
        return None
    if not all(isinstance(kind, str) for kind, _ in wanted):
        raise UsageError("name either sources or workloads")
    if any(bool(name) == bool(session.selector.strip()) for _, name in sources):
        raise UsageError(
            "name the sources, as secret/NAME, or select them, as secrets -l KEY=VALUE"
        )
    return Question(*sources[0], keys or (), tuple(sources[1:]), session.selector)
