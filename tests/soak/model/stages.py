"""No bad value passes its first stage, or its cap. Both are one workload here."""

from tests.soak.model.facts import BAD

_GUARDS = {"restamp.dev/stages": "first stage", "restamp.dev/max-concurrent": "cap"}


def follow_source(past, source, data):
    """Each new bad value of a guarded source is followed until the source changes again."""
    if data != past.stored(source):
        past.tried_by.pop(source, None)
        is_known = any(data == earlier for _, earlier in past.contents.get(source, ())[-20:])
        if data and data["a"].endswith(BAD) and not is_known and _guard(past, source):
            past.tried_by[source] = set()


def check_first_stage(step):
    """restamp has just rolled the step's workload."""
    past, life, model = step.past, step.life, step.model
    for use, values in step.seen.items():
        source = use.source
        if source not in past.tried_by or not _can_prove(life, source):
            continue
        # The entry has changed, and to nothing else that the source has had meanwhile.
        is_taken = step.version.entries.get(source) != step.before.entries.get(source)
        believed = life.believed.get(source, set())
        if not is_taken or len(believed) != 1 or set(values) - believed != {values[-1]}:
            continue
        others = sorted(past.tried_by[source] - {life.last.name})
        past.tried_by[source].add(life.last.name)
        model.counts[f"bad values given to a {_guard(past, source)}"] += not others
        if others:
            step.violate(f"a bad value of {source} passed its {_guard(past, source)}, {others}")


def give_up_places(past, name):
    """One that is deleted, or no longer takes part, gives its place to the next."""
    life = past.lives.get(name)
    for source, names in past.tried_by.items():
        if name in names and not (life and _can_prove(life, source)):
            names.discard(name)


def _can_prove(life, source):
    has_pods = life.last.kind != "CronJob" and not life.is_parked
    return has_pods and life.use_of(source) and "observed" not in life.flags


def _guard(past, source):
    return next((name for key, name in _GUARDS.items() if key in past.settings[source]), None)
