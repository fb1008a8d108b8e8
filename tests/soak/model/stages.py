"""No workload is given a value before the stages ahead of it are good, or past a cap of one."""

import math
from dataclasses import dataclass, field

from tests.soak.model.facts import BAD, BAKE, STAGES


@dataclass
class Release:
    """One new value of a guarded source, until the source changes again."""

    revision: int
    has_stages: bool
    is_bad: bool
    # Who surely has it by restamp's doing: the part that it watches, and its stage.
    given: dict[str, tuple[tuple, int]] = field(default_factory=dict)
    # The containers of each rollout since, whoever began it. Any of those can prove the value.
    runs: list = field(default_factory=list)
    has_failed: bool = False

    def may_be_good(self, now):
        """The workloads with a container that has lasted for the bake."""
        return {
            run.app
            for run in self.runs
            if (min(run.ended, now) - run.started >= BAKE - 1 if run.is_up else run.has_baked)
        }


def follow_source(past, source, data, revision):
    if data == past.stored(source):
        return
    past.releases.pop(source, None)
    # Workloads may have proved an earlier value when it was first live.
    if data and all(data != earlier for _, earlier in past.contents.get(source, ())):
        has_stages, is_bad = "restamp.dev/stages" in past.settings[source], data["a"].endswith(BAD)
        if has_stages or (is_bad and "restamp.dev/max-concurrent" in past.settings[source]):
            past.releases[source] = Release(revision, has_stages, is_bad)


def follow_run(past, life, run):
    # A person may delete the pods of an `OnDelete` workload, and the new ones then prove the value.
    is_new = _has_new_pods(life) or (life.is_parked and run.make == life.last.make)
    for source, release in past.releases.items():
        if life.use_of(source) and life.rolled_at > release.revision and is_new:
            release.runs.append(run)


def count_failure(model, run):
    for source in run.reads:
        release = model.past.releases.get(source)
        if release and release.is_bad and run.app in release.given and not release.has_failed:
            release.has_failed, stage = True, release.given[run.app][1]
            where = f"in stage {stage}" if release.has_stages else "under a cap"
            model.counts[f"bad values that failed {where}"] += 1


def check_turn(step):
    """restamp has just rolled the step's workload."""
    life, name = step.life, step.version.name
    for use in step.seen:
        source, release = use.source, step.past.releases.get(use.source)
        values = step.seen[use]
        is_taken = source in life.believed and life.believed[source].isdisjoint(values)
        is_known = life.key == step.past.key and None not in values
        if not (release and is_taken and is_known and step.read_since(use) >= release.revision):
            continue
        others, good = release.given.keys() - {name}, release.may_be_good(step.model.latest)
        is_ahead = len(others) >= _places(release, len(good), _has_new_pods(life))
        if is_ahead:
            guard = f"stage {len(good) + 1}" if release.has_stages else "its cap"
            value = "a bad value" if release.is_bad else "a value"
            step.violate(f"{value} of {source} passed {guard}: {sorted(others - good)} not good")
        if _has_new_pods(life):
            release.given[name] = (values[-1], stage := min(len(others), len(STAGES)) + 1)
            step.model.counts[f"rollouts in stage {stage}"] += release.has_stages


def give_up_places(past, name):
    """One that is deleted, or no longer takes part, gives its place to the next."""
    life = past.lives.get(name)
    for source, release in past.releases.items():
        if name in release.given:
            takes_part = life and life.use_of(source) and "observed" not in life.flags
            if not takes_part or release.given[name][0] not in life.believed.get(source, ()):
                del release.given[name]


def _places(release, good, can_prove):
    """How many workloads may have the value once so many are good."""
    if release.has_stages and can_prove:
        return next((size for size in STAGES if size > good), math.inf)
    if release.has_stages:
        # It goes with the last stage, which is the second if only two can prove the value.
        return math.inf if good else 1
    return math.inf if good or not can_prove else 1


def _has_new_pods(life):
    return life.last.kind != "CronJob" and not life.is_parked
