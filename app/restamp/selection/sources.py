"""Applies a selection to the sources that exist: first by name, then by their annotations."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from restamp.model import limits, names
from restamp.model.conditions import Condition, Reason
from restamp.model.installation import InstallSettings
from restamp.model.limits import LimitError
from restamp.model.names import HELM_RECORD_PREFIX
from restamp.model.options import SourceOptions
from restamp.model.patterns import Pattern
from restamp.model.references import Reference, by_source, keys_read
from restamp.model.source import KeyList, Source, SourceId, SourceMeta, WatchedKeys
from restamp.model.workload import Workload
from restamp.selection.matching import EVERY_KEY, KeyMatcher, Matcher, is_open, key_list
from restamp.selection.rules import Exclusion, Rule, Selection

# Deleted matches of a pattern stay in the record until the next rollout; this bounds them.
_MAX_GONE = 100

# The sources of one kind in one namespace.
SourceBucket = tuple[str, str]

CONSEQUENCE = "no config change rolls it until it is within the limit"


class TooManySourcesError(LimitError):
    def __init__(self, count: int) -> None:
        super().__init__(
            f"it has {count} sources and the limit is {limits.SOURCES.most}; "
            f"narrow them with {names.PREFIX}include-secrets or include-configmaps"
        )


class SourceUsage(NamedTuple):
    """How a workload uses a watched source. `scope` has the keys that count."""

    scope: WatchedKeys
    required: bool = False
    required_keys: tuple[str, ...] = ()
    # Neither the pod nor a list names the source: it only matches a pattern.
    by_pattern: bool = False
    # If set, the scope follows from this and the source's content: see `with_listed_keys`.
    key_list: KeyList | None = None

    @property
    def selected(self) -> WatchedKeys:
        """The keys or patterns that the workload asks for, whatever keys the source has."""
        return self.scope if self.key_list is None else self.key_list


class SourceChoice(NamedTuple):
    """Whether one source is watched, and which rule decided."""

    usage: SourceUsage | None
    why: str
    # The workload names the source but may not watch it, which calls for a warning.
    refused: bool = False
    # The workload selects the source, but the source's own annotations or labels rule that out.
    is_unwatched: bool = False
    # All that it lacks is a mark such as `restamp.dev/trigger`.
    lacks_mark: bool = False


def buckets_to_list(
    selection: Selection, namespace: str, install: InstallSettings
) -> dict[SourceBucket, list[Pattern]]:
    """Where its wildcards and regular expressions search."""
    buckets: dict[SourceBucket, list[Pattern]] = {}
    for kind, _, pattern, *_ in selection.rules:
        if pattern and not pattern.literal and install.can_read(pattern.namespace or namespace):
            buckets.setdefault((kind, pattern.namespace or namespace), []).append(pattern)
    return buckets


def named_by(workload: Workload, selection: Selection) -> set[SourceId]:
    """The sources whose whole names stand in the workload, or in its namespace's defaults."""
    here = workload.id.namespace
    return {reference.source for reference in workload.references} | {
        SourceId(kind, pattern.namespace or here, pattern.literal or pattern.text)
        for kind, _, pattern, *_ in selection.rules
        if pattern
    }


def may_watch(
    namespace: str, source: SourceId, meta: SourceMeta | None, install: InstallSettings
) -> bool:
    """Whether a workload in this namespace may. A record grants nothing: anyone can forge one."""
    if source.namespace == namespace or install.allow_cross_namespace:
        return True
    allowed = meta.options.allow_namespaces if meta else None
    return allowed is not None and allowed.matches(namespace)


class Candidates:
    """The sources that a workload may watch, chosen by name before any source is read."""

    def __init__(
        self,
        workload: Workload,
        selection: Selection,
        recorded: Collection[SourceId],
        buckets: Mapping[SourceBucket, Mapping[str, SourceMeta]],
        install: InstallSettings,
    ) -> None:
        if selection.excess:
            raise LimitError(selection.excess)
        self._namespace, self._buckets = workload.id.namespace, buckets
        self._matcher, self._key_matcher = Matcher(), KeyMatcher()
        # For each source, the keys that each annotation excludes.
        self._excluded_keys: dict[SourceId, dict[str, set[str]]] = {}
        self._known: dict[SourceBucket, list[str]] = {}
        self._selection, self._recorded, self._install = selection, recorded, install
        self._references = by_source(workload.references)
        self._rules: dict[SourceId, list[Rule]] = {}
        self._decided: dict[SourceId, SourceChoice] = {}
        # The sources that each entry of a list matches by name, whether or not they exist.
        self._matches: dict[Rule | Exclusion, Iterable[str]] = {}
        named = self._named()
        excluded = self._excluded({source for sources in named.values() for source in sources})
        for rule, sources in named.items():
            for source in sources:
                self._consider(source, rule, excluded.get(source, ()))
        if len(self._rules) > limits.SOURCES.most:
            raise TooManySourcesError(len(self._rules))

    @property
    def to_read(self) -> list[SourceId]:
        return list(self._rules)

    def judge(self, metas: Mapping[SourceId, SourceMeta | None]) -> dict[SourceId, SourceChoice]:
        """A choice for every source that the pod or a rule names. None is an absent source.

        Raises LimitError if key lists take too much matching.
        """
        choices = dict.fromkeys(self._references, SourceChoice(None, "no rule selects it"))
        choices |= self._decided
        for source, rules in self._rules.items():
            choices[source] = self._judge(source, rules, metas[source])
        return choices

    def unmatched(self, metas: Mapping[SourceId, SourceMeta | None]) -> list[Rule | Exclusion]:
        """The entries for its own namespace that match nothing that exists or the pod reads."""

        def is_there(source: SourceId) -> bool:
            return source in self._references or source in self._decided or bool(metas.get(source))

        return [
            entry
            for entry, found in self._matches.items()
            if entry.pattern and self._bucket_of(entry)[1] == self._namespace
            if not any(is_there(SourceId(entry.kind, self._namespace, name)) for name in found)
        ]

    def _named(self) -> dict[Rule, list[SourceId]]:
        """The sources that each rule matches.

        Rules that differ only by name merge into the first.
        """
        alike: dict[object, tuple[Rule, dict[str, None]]] = {}
        for rule in self._selection.rules:
            form = rule.pattern and (rule.pattern.namespace, not rule.pattern.literal)
            keys, matches = _keys_of(rule), dict.fromkeys(self._names_for(rule))
            self._key_matcher.count(keys, len(matches))
            self._matches[rule] = matches
            _, matched = alike.setdefault((rule._replace(pattern=None), form, keys), (rule, {}))
            matched.update(matches)
        # The caches keep these ids, so take the workload's own where it has one.
        own: dict[tuple[str, ...], SourceId] = {source: source for source in self._references}
        return {
            rule: [own.get(key := (*self._bucket_of(rule), n)) or SourceId(*key) for n in found]
            for rule, found in alike.values()
        }

    def _names_for(self, rule: Rule) -> Iterable[str]:
        if rule.pattern is None:
            return (source.name for source in self._references if source.kind == rule.kind)
        bucket = self._bucket_of(rule)
        if rule.pattern.literal or not self._install.can_read(bucket[1]):
            return [rule.pattern.literal or rule.pattern.wildcard or rule.pattern.text]
        if bucket not in self._known:
            self._known[bucket] = self._names_in(bucket)
        return self._matcher.among(rule.pattern, self._known[bucket])

    def _names_in(self, bucket: SourceBucket) -> list[str]:
        # Check `allow-namespaces` first, or a limit's message would reveal how many sources another
        # namespace has.
        known = {
            name
            for name, meta in self._buckets.get(bucket, {}).items()
            # Helm's release Secrets change on every upgrade, and nobody who writes `*` means them.
            if not name.startswith(HELM_RECORD_PREFIX)
            and names.COPY_OF not in meta.options.given
            and self._may_watch(SourceId(*bucket, name), meta)
        }
        known.update(source.name for source in self._references if source[:2] == bucket)
        gone = [s.name for s in self._recorded if s[:2] == bucket and s.name not in known]
        return sorted((*known, *gone[:_MAX_GONE]))

    def _excluded(self, sources: Collection[SourceId]) -> dict[SourceId, list[str]]:
        """Maps each source to the annotations that exclude it, and fills `_excluded_keys`."""
        present: dict[SourceBucket, list[str]] = {}
        for source in sorted(sources) if self._selection.exclusions else ():
            present.setdefault(source[:2], []).append(source.name)
        matched: dict[tuple[str, SourceBucket], set[str]] = {}
        for exclusion in self._selection.exclusions:
            bucket = self._bucket_of(exclusion)
            found = self._matcher.among(exclusion.pattern, present.get(bucket, ()))
            self._matches[exclusion] = found
            if not (keys := exclusion.pattern.keys):
                matched.setdefault((exclusion.origin, bucket), set()).update(found)
                continue
            self._key_matcher.count(keys, len(found))
            for name in found:
                by_origin = self._excluded_keys.setdefault(SourceId(*bucket, name), {})
                by_origin.setdefault(exclusion.origin, set()).update(keys)
        origins: dict[SourceId, list[str]] = {}
        for (origin, bucket), excluded in matched.items():
            for name in excluded:
                origins.setdefault(SourceId(*bucket, name), []).append(origin)
        return origins

    def _bucket_of(self, entry: Rule | Exclusion) -> SourceBucket:
        return entry.kind, (entry.pattern and entry.pattern.namespace) or self._namespace

    def _consider(self, source: SourceId, rule: Rule, excluded_by: Iterable[str]) -> None:
        for origin in excluded_by:
            if _exclusion_applies(origin, rule):
                self._decided[source] = SourceChoice(None, f"excluded by {origin}")
                return
        if not self._install.can_read(source.namespace):
            self._decided[source] = SourceChoice(
                None, "its namespace is outside --namespaces", True
            )
        elif rule.pattern is None and not self._references_for(source, rule):
            self._decided[source] = SourceChoice(
                None, "the kubelet refreshes it, and watch is static"
            )
        else:
            self._rules.setdefault(source, []).append(rule)

    def _references_for(self, source: SourceId, rule: Rule) -> list[Reference]:
        only_static = self._selection.static and rule.pattern is None
        return [r for r in self._references.get(source, ()) if r.static or not only_static]

    def _judge(self, source: SourceId, rules: list[Rule], meta: SourceMeta | None) -> SourceChoice:
        if not self._may_watch(source, meta):
            # One message for absent and for forbidden, and no warning for a pattern's match: a
            # tenant must not learn which names another namespace holds.
            why = f"it does not exist, or its restamp.dev/allow-namespaces lacks {self._namespace}"
            return SourceChoice(
                None, why, any(r.pattern and r.pattern.literal for r in rules), is_unwatched=True
            )
        # An absent source passes: it is not yet known how it will be annotated.
        if meta is not None:
            if why_not := self._ignored(meta):
                return SourceChoice(None, why_not, is_unwatched=True)
            if not (marked := [rule for rule in rules if is_marked(meta.options, rule.mark)]):
                why = f"it is not marked {rules[0].mark}"
                return SourceChoice(None, why, is_unwatched=True, lacks_mark=True)
            rules = marked
        return SourceChoice(self._usage(source, rules), f"selected by {rules[0].origin}")

    def _may_watch(self, source: SourceId, meta: SourceMeta | None) -> bool:
        return may_watch(self._namespace, source, meta, self._install)

    def _ignored(self, meta: SourceMeta) -> str | None:
        if names.COPY_OF in meta.options.given:
            return "it is a snapshot's copy"
        if not meta.selected:
            return "--resource-label-selector leaves it out"
        if not is_ignored(meta.options, peers := self._install.reloader_names):
            return None
        key = "restamp.dev/ignore" if meta.options.ignore else peers["ignore_annotation"]
        return f"it has {key}"

    def _usage(self, source: SourceId, rules: list[Rule]) -> SourceUsage:
        usage = self._usage_without_lists(source, rules)
        excluded = [
            key
            for origin, keys in self._excluded_keys.get(source, {}).items()
            if all(_exclusion_applies(origin, rule) for rule in rules)
            for key in keys
        ]
        if not (excluded or any(map(_keys_of, rules))):
            return usage
        listed = key_list(self._wanted_keys(source, rules), excluded)
        if listed == (EVERY_KEY,):
            return usage._replace(scope=None)
        scope = None if is_open(listed) else self._key_matcher.scope(listed, ())
        return usage._replace(scope=scope, key_list=listed)

    def _wanted_keys(self, source: SourceId, rules: list[Rule]) -> list[str]:
        """The key patterns of all rules.

        Those of `include-*` count only where the pod uses them.
        """
        wanted = [key for rule in rules if rule.whole for key in _keys_of(rule) or (EVERY_KEY,)]
        for has_list in (False, True):
            if some := [r for r in rules if not r.whole and bool(_keys_of(r)) == has_list]:
                listed = key_list(key for rule in some for key in _keys_of(rule) or (EVERY_KEY,))
                used = self._usage_without_lists(source, some).scope
                wanted += listed if used is None else self._key_matcher.among(listed, used)
        return wanted

    def _usage_without_lists(self, source: SourceId, rules: list[Rule]) -> SourceUsage:
        references = self._references.get(source)
        if not references:
            return SourceUsage(
                None, by_pattern=all(r.pattern and not r.pattern.is_name for r in rules)
            )
        # Only a rule without a pattern drops references, so prefer any rule with a pattern.
        read = self._references_for(source, max(rules, key=lambda rule: rule.pattern is not None))
        scope = None if any(rule.whole for rule in rules) else keys_read(read)
        required_keys = tuple(sorted({key for r in references for key in r.required_keys}))
        return SourceUsage(scope, any(r.required for r in references), required_keys)


def watched(choices: Mapping[SourceId, SourceChoice]) -> dict[SourceId, SourceUsage]:
    return {source: choice.usage for source, choice in choices.items() if choice.usage}


def with_listed_keys(
    usages: Mapping[SourceId, SourceUsage], sources: Mapping[SourceId, Source | None]
) -> dict[SourceId, SourceUsage]:
    """Gives each usage that has a key list the keys that match now. Raises LimitError."""
    matcher, resolved = KeyMatcher(), dict(usages)
    for source, usage in usages.items():
        if usage.key_list is not None:
            found = sources[source]
            scope = matcher.scope(usage.key_list, found.content if found else ())
            matcher.count((*usage.key_list, *(scope or ())))
            resolved[source] = usage._replace(scope=scope)
    return resolved


def _keys_of(rule: Rule) -> tuple[str, ...]:
    return rule.pattern.keys if rule.pattern else ()


def _exclusion_applies(exclusion_origin: str, rule: Rule) -> bool:
    """Whether an exclusion applies to a rule. Reloader's and Wave's yield to restamp's lists."""
    listed_by_us = rule.pattern is not None and rule.origin.startswith(names.PREFIX)
    return exclusion_origin.startswith(names.PREFIX) or not listed_by_us


def is_marked(options: SourceOptions, mark: str | None) -> bool:
    if mark is None:
        return True
    trigger = options.trigger
    return options.given.get(mark) == "true" if trigger is None else trigger


def is_ignored(options: SourceOptions, reloader_names: Mapping[str, str]) -> bool:
    """Whether a source is ignored. `restamp.dev/ignore` and `trigger` override Reloader's."""
    if options.ignore is not None:
        return options.ignore
    return options.given.get(reloader_names["ignore_annotation"]) == "true" and not options.trigger


def past_limit(error: LimitError) -> Condition:
    is_sources = isinstance(error, TooManySourcesError)
    reason = Reason.TOO_MANY_SOURCES if is_sources else Reason.LIMIT_EXCEEDED
    return Condition(reason, f"{error}; {CONSEQUENCE}")
