"""Which of a workload's SecretProviderClasses are followed, and what it is told about the rest."""

from collections.abc import Iterator, Mapping

from restamp.model import limits
from restamp.model.installation import InstallSettings
from restamp.model.limits import LimitError
from restamp.model.names import PROVIDER_CLASS, SECRET
from restamp.model.options import SourceOptions, WorkloadOptions
from restamp.model.workload import Workload
from restamp.selection import reloader
from restamp.selection.matching import Matcher
from restamp.selection.rules import Rule, Selection
from restamp.selection.sources import SourceChoice, SourceUsage, is_ignored, is_marked

SETTING = "restamp.dev/csi"
_SWITCH = "the chart value enableCSIIntegration (--enable-csi-integration)"
_FOLLOWED = SourceUsage(None, required=True)


def rules_by_class(
    workload: Workload, selection: Selection, install: InstallSettings
) -> dict[str, list[Rule] | str]:
    """For each class that it mounts: the rules that name it, or why none counts."""
    mounted = workload.store_volumes.classes if workload.store_volumes else ()
    if why_not := _cannot(workload, install):
        return dict.fromkeys(mounted, why_not)
    asked, matcher = _asked(workload, selection.options, install), Matcher()
    if asked.excess:
        raise LimitError(asked.excess)
    limits.PROVIDER_CLASSES.check(len(mounted) if asked.rules else 0, "the pod")
    rules: dict[str, list[Rule]] = {name: [] for name in mounted}
    for rule in asked.rules:
        for name in matcher.among(rule.pattern, mounted) if rule.pattern else mounted:
            rules[name].append(rule)
    excluded = {
        name: f"excluded by {exclusion.origin}"
        for exclusion in asked.exclusions
        for name in matcher.among(exclusion.pattern, mounted)
    }
    return {name: excluded.get(name) or rules[name] or "no rule selects it" for name in mounted}


def choose(
    rules: list[Rule], options: SourceOptions | None, names: Mapping[str, str]
) -> SourceChoice:
    """`options` is None if the class does not exist."""
    if options is not None:
        if is_ignored(options, names):
            return SourceChoice(None, "it is annotated to be ignored")
        if not (marked := [rule for rule in rules if is_marked(options, rule.mark)]):
            return SourceChoice(None, f"it is not marked {rules[0].mark}")
        rules = marked
    return SourceChoice(_FOLLOWED, f"selected by {rules[0].origin}")


def not_honoured(workload: Workload, install: InstallSettings) -> Iterator[str]:
    """Warnings for a workload that asks for its classes by name, managed or not."""
    if workload.copied_from or not (workload.options.given or workload.template_options.given):
        return
    asked = _asked(workload, workload.options, install).rules
    if not (rules := [rule for rule in asked if rule.origin in _settings_for_classes(install)]):
        return
    mounted = workload.store_volumes.classes if workload.store_volumes else ()
    if why_not := _cannot(workload, install):
        yield f"{rules[0].origin} is not honoured: {why_not}"
        return
    literals = ((r.origin, r.pattern.literal) for r in rules if r.pattern and r.pattern.literal)
    for origin, name in literals:
        if name not in mounted:
            yield f"{origin} is not honoured for {name}: its pods do not mount that class"


def unwatched(workload: Workload, selection: Selection, install: InstallSettings) -> list[str]:
    """Warns of a CSI volume that is not followed, if all else that the pod reads is watched."""
    own, options = workload.options, selection.options
    given = {*own.given, *workload.template_options.given}
    if not workload.store_volumes or given & _settings_for_classes(install):
        return []
    if workload.id.kind.starts_jobs:  # each Job mounts afresh
        return []
    is_asked, why_not = bool(_asked(workload, options, install).rules), _cannot(workload, install)
    if is_asked and not why_not:
        return []
    watches_all = any(r.kind == SECRET and not (r.pattern or r.mark) for r in selection.rules)
    is_settled = selection.static or options.extra_secrets or options.csi is False
    if not options.csi and (is_settled or not watches_all):
        return []
    to_ask = f'set {SETTING} to "true"' + f" and {_SWITCH}" * (not install.follows_csi)
    advice = f'{to_ask} to follow rotation, or to "false" to drop this'
    if why_not and (is_asked or not workload.id.kind.template_path):
        advice = why_not
    return [f"its Secrets Store volume is not watched: {advice}"]


def _asked(workload: Workload, options: WorkloadOptions, install: InstallSettings) -> Selection:
    """The rules for classes. Our setting beats Reloader's annotations, which beat a default."""
    peers = reloader.read_classes(workload, install.reloader_names)
    is_on = workload.options.csi if peers.rules or peers.settled else options.csi
    if is_on is not None:
        return peers._replace(rules=(Rule(PROVIDER_CLASS, SETTING),) * is_on)
    if options.watch == "static":
        for_classes = _settings_for_classes(install)
        return peers._replace(rules=tuple(r for r in peers.rules if r.origin in for_classes))
    return peers


def _settings_for_classes(install: InstallSettings) -> set[str]:
    """Ours and Reloader's. Its `auto` and `search` select classes too, but do not name them."""
    return {SETTING, *reloader.class_keys(install.reloader_names)}


def _cannot(workload: Workload, install: InstallSettings) -> str | None:
    if not workload.id.kind.template_path:
        return "an operator's own pods follow no class; sync it to a Secret that they watch"
    if not install.follows_csi:
        return f"following CSI rotation needs {_SWITCH}"
    if workload.id.kind.starts_jobs:
        return "each of its Jobs mounts its Secrets Store volumes afresh"
    return None
