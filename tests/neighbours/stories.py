"""What must hold under every GitOps tool.

A story declares objects, and each `yield` commits them. It returns each workload's rollouts and
status in the end. All stories share one app and its commits, so each also sees routine applies.
"""

from restamp.demo.processes import wait_for
from tests.cluster.pods import outlast_the_margin
from tests.support import objects as o
from tests.support.command import items, restamp_cli
from tests.support.fleet import Kubelet, is_complete

STORIES = []


def story(function):
    STORIES.append(function)
    return function


def consumer_of(source, kind="secret", name=None, image="app:1", replicas=1, **settings):
    uses, annotations = o.env_from(source, kind), o.ours(**settings)
    return o.workload(name or source, uses, annotations=annotations, image=image, replicas=replicas)


@story
def a_secret_rolls_once(app):
    app.declare(o.secret("plain", a="1"), consumer_of("plain"))
    yield
    app.declare(o.secret("plain", a="2"))
    yield
    app.ns.wait_rollouts("plain", 1)
    return {"plain": (1, "current")}


@story
def a_config_map_with_an_image_rolls_once(app):
    # On a busy machine, the tool's two writes are further apart than the tests' settle time.
    app.declare(o.config_map("both", a="1"), consumer_of("both", "configMap", settle="2m"))
    yield
    app.declare(o.config_map("both", a="2"))
    app.declare(consumer_of("both", "configMap", image="app:2", settle="2m"))
    yield
    return {"both": (1, "current")}


@story
def a_secret_from_outside_git_rolls_each_time(app):
    app.ns.create(o.secret("outside", a="0"))
    app.declare(consumer_of("outside"))
    for count in (1, 2, 3):
        yield
        app.ns.set_secret("outside", a=str(count))
        app.ns.wait_rollouts("outside", count)
    return {"outside": (3, "current")}


@story
def a_hold_lasts_until_git_ends_it(app):
    app.ns.create(o.secret("held", a="1"))
    app.declare(consumer_of("held", hold="true"))
    yield
    app.ns.set_secret("held", a="2")
    app.ns.wait_event("held", "Held")
    yield
    assert app.ns.rollouts("held") == 0
    app.declare(consumer_of("held"))
    yield
    app.ns.wait_rollouts("held", 1)
    return {"held": (1, "current")}


@story
def a_pin_lasts_and_copies_are_not_pruned(app):
    ns = app.ns
    app.declare(o.secret("pinned", a="good"), consumer_of("pinned", snapshot="all"))
    yield
    good = ns.stamp("pinned")
    app.declare(o.secret("pinned", a="bad"))
    yield
    ns.wait_rollouts("pinned", 1)
    ns.kubectl("rollout", "undo", "deployment/pinned")
    yield
    assert (ns.stamp("pinned"), ns.record("pinned")["pinned"]) == (good, "undo")
    assert len(ns.all("Secret", labelSelector="restamp.dev/copy")) == 2
    return {"pinned": (2, "pinned")}


@story
def an_output_is_not_pruned_and_follows_its_input(app):
    ns = app.ns
    template = o.config_template("output", {"file": "$(a)"}, o.env_from("input"))
    app.declare(o.secret("input", a="1"), template, o.config_map("obsolete", a="1"))
    yield
    wait_for(lambda: ns.exists("output", "Secret"), "the output")
    uid = ns.get("output", "Secret")["metadata"]["uid"]
    app.declare(consumer_of("output"))
    del app.declared["ConfigMap", "obsolete"]
    yield
    app.declare(o.secret("input", a="2"))
    yield
    ns.wait_rollouts("output", 1)
    assert ns.get("output", "Secret")["metadata"]["uid"] == uid
    assert ns.exists("obsolete", "ConfigMap") != app.prunes
    return {"output": (1, "current")}


@story
def an_observed_workload_is_only_reported(app):
    names = ("observed", "delivered")
    app.declare(o.secret("observed", a="1"))
    app.declare(*(consumer_of("observed", name=name, observe="true") for name in names))
    yield
    app.declare(o.secret("observed", a="2"))
    yield
    for name in names:
        app.ns.wait_event(name, "WouldRoll")
    outlast_the_margin()  # no stamp will vouch for the new pod
    app.declare(consumer_of("observed", name="delivered", observe="true", image="app:2"))
    yield
    assert [app.ns.stamp(name) for name in names] == [None, None]
    return {"observed": (0, "would-roll"), "delivered": (1, "current")}


@story
def a_stage_waits_for_the_one_before(app):
    ns, names, stages = app.ns, ("stage-1", "stage-2"), o.ours(stages="1, 100%")

    def are_complete(count):
        return all(ns.rollouts(name) >= count and is_complete(ns.get(name)) for name in names)

    app.declare(o.config_map("staged", stages, a="1"))
    app.declare(*(consumer_of("staged", "configMap", name) for name in names))
    yield
    with Kubelet(ns):
        wait_for(lambda: are_complete(0), "the first pods")
    app.declare(o.config_map("staged", stages, a="2"))
    yield
    ns.wait_rollouts("stage-1", 1)
    ns.wait_event("stage-2", "WaitingForStage")
    yield
    assert ns.rollouts("stage-2") == 0
    with Kubelet(ns):
        wait_for(lambda: are_complete(1), "both stages")
    return dict.fromkeys(names, (1, "current"))


def play(app):
    """By each story's name, what it returned or raised."""
    running, ends = {story.__name__: story(app) for story in STORIES}, {}
    while True:
        for name in [name for name in running if name not in ends]:
            try:
                next(running[name])
            except StopIteration as end:
                ends[name] = end.value
            except Exception as error:
                ends[name] = error
        if len(ends) == len(running):
            return ends
        app.sync()


def outcomes(ns):
    """Each workload's rollouts and status, once restamp has dealt with everything so far."""
    ns.barrier()
    with Kubelet(ns):
        wait_for(lambda: all(map(is_complete, ns.all("Deployment"))), "all pods")
    done = restamp_cli("status", f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name, "-o", "json")
    return {item["name"]: (ns.rollouts(item["name"]), item["status"]) for item in items(done)}
