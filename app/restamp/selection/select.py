"""Decides whether a workload is managed, and by which rules it watches sources."""

from restamp.model import limits, names
from restamp.model.installation import InstallSettings
from restamp.model.names import SOURCE_KINDS
from restamp.model.options import Mode, NamespaceOptions
from restamp.model.workload import Workload
from restamp.selection import reloader, wave
from restamp.selection.reloader import asks_reloader
from restamp.selection.rules import Exclusion, Rule, Selection, Unmanaged


def opted_out(workload: Workload) -> Unmanaged | None:
    """Why the workload is not managed, if that is clear without its namespace."""
    if ref := workload.workload_ref:
        return Unmanaged(f"it runs the template of {ref.kind.name}/{ref.name}; see there")
    if not workload.has_template:
        return Unmanaged("it has no pod template")
    if workload.is_restamp:
        return Unmanaged("it is restamp itself")
    if workload.copied_from:
        return Unmanaged(f"{workload.copied_from}; restamp stamps that one")
    if workload.options.enabled == "false":
        return Unmanaged('it has restamp.dev/enabled: "false"')
    return None


def only_observes(
    workload: Workload, namespace: NamespaceOptions, install: InstallSettings
) -> bool:
    return install.observe or workload.options_in(namespace).observes


def select(
    workload: Workload, namespace: NamespaceOptions, install: InstallSettings
) -> Selection | Unmanaged:
    if unmanaged := opted_out(workload):
        return unmanaged
    if namespace.mode is Mode.NONE:
        return Unmanaged(f"its namespace is not labelled {names.NAMESPACE_LABEL}=true or annotated")

    if workload.selected:
        namespace = namespace._replace(defaults=namespace.defaults_for(workload.selected))
    peers = reloader.read(workload, install.reloader_names) | wave.read(workload)
    own, enabled = workload.options, workload.options.enabled
    if excess := own.excess or workload.template_options.excess or peers.excess:
        return Selection(excess=excess)
    # A workload that says what to watch has opted in.
    asks = bool(own.given) and (own.has_list("include") or own.has_list("extra") or own.watch)
    asks = asks or own.csi or own.strategy == names.EVICT
    for_classes = asks_reloader(workload, install)
    if workload.has_controller and not (enabled or asks or peers.rules or for_classes):
        return Unmanaged(
            'a controller owns it, and it does not ask with restamp.dev/enabled: "true"'
        )

    options = own.over(namespace.defaults)
    # A namespace's include list must not replace what Reloader's or Wave's annotations ask for.
    if (own if peers.rules else options).has_list("include"):
        if not (enabled or asks or peers.rules or for_classes or _by_default(namespace, peers)):
            return _nothing_asks(namespace)
        rules = [Rule(*entry) for entry in options.listed("include")]
    elif enabled:
        rules = [rule for rule in peers.rules if rule.pattern]
        rules += _detected(enabled, "restamp.dev/enabled")
    else:
        default = _by_default(namespace, peers)
        if not default and asks and not peers.rules:
            default = _detected("true", "the workload's annotations")
        if not (rules := [*peers.rules, *default]) and not for_classes:
            return _nothing_asks(namespace)

    rules += [Rule(*entry, whole=True) for entry in options.listed("extra")]
    if excess := options.excess or workload.excess or _too_wide(rules):
        return Selection(excess=excess)
    return Selection(
        rules=tuple(rule for rule in rules if rule.kind in install.source_kinds),
        exclusions=(*peers.exclusions, *(Exclusion(*entry) for entry in options.listed("exclude"))),
        static=options.watch == "static",
        restarts=peers.restarts,
        pause_period=None if "restamp.dev/settle" in own.given else peers.pause_period,
        options=options,
        observes=install.observe or options.observes,
        freeze=namespace.freeze,
        evicts=install.evict_pods and options.strategy == names.EVICT,
        follows_csi=install.follows_csi,
        source_defaults=install.source_defaults,
    )


def _too_wide(rules: list[Rule]) -> str | None:
    searched = {rule.pattern.namespace for rule in rules if rule.pattern and rule.pattern.wildcard}
    return limits.SEARCHED_NAMESPACES.excess(len(searched), "the workload")


def _by_default(namespace: NamespaceOptions, peers: Selection) -> list[Rule]:
    enabled = namespace.defaults.enabled or str(namespace.mode is Mode.ALL).lower()
    if enabled == "false":
        return []
    return [rule for rule in _detected(enabled, "the namespace") if rule.kind not in peers.settled]


def _nothing_asks(namespace: NamespaceOptions) -> Unmanaged:
    if namespace.mode is Mode.ALL:
        return Unmanaged("an annotation on it or on its namespace turns restamp off")
    return Unmanaged(
        'its namespace is "annotated", and it does not have restamp.dev/enabled: "true"'
    )


def _detected(enabled: str, origin: str) -> list[Rule]:
    mark = "restamp.dev/trigger" if enabled == "only-annotated" else None
    return [Rule(kind, origin, mark=mark) for kind in SOURCE_KINDS]
