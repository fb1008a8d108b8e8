"""One seeded history."""

from contextlib import contextmanager
from functools import partial
from random import Random

from tests.sim.harness.api import RefusedError
from tests.sim.harness.network import TEST
from tests.sim.harness.simulation import Simulation
from tests.sim.histories.cluster import SimCluster
from tests.sim.histories.faults import KINDS_OF_FAULT, SimFaults
from tests.sim.histories.installation import SimInstallation
from tests.soak.cluster import KINDS, NAMESPACES
from tests.soak.controllers import Controllers
from tests.soak.history import History, Pace, Scale
from tests.soak.manifests import DENIED
from tests.soak.model.model import Model
from tests.support import objects as o

_SIZE, _OPERATIONS, _FAULTS = 4, 16, 2
_FAVOURS = ("", "stages", "", "undos")
# Seconds after an operation: within a request, a settle time, a rollout or a bake.
_PAUSES = (0, 0.002, 0.05, 0.2, 0.3, 0.5, 1, 3)


def play(seed, look=lambda sim: None):
    """Returns the report. `look` is given the simulation at the end."""
    history = None
    scale = Scale(_SIZE, [NAMESPACES[seed % len(NAMESPACES)]], _FAVOURS[seed % len(_FAVOURS)])
    try:
        with simulated_history(seed, scale) as (sim, history):
            random = Random(f"faults {seed}")
            kinds = random.sample(KINDS_OF_FAULT, _FAULTS)
            history.round(_OPERATIONS, faults := SimFaults(history, random, sim), kinds)
            if scale.favours == "stages":
                history.spoil_for_some()
            if not history.model.violations:
                history.settle()
                history.uneventful(faults)
            look(sim)
    except AssertionError as error:
        if history is None:
            raise
        history.model.report([f"a write was refused, or a wait or a replica failed: {error}"])
    report = history.report()
    if report["violations"]:
        report["evidence"] = history.save_evidence({"logs.txt": "\n".join(map(str, sim.logs))})
    return report


@contextmanager
def simulated_history(seed, scale):
    """Yields the simulation, and a history in which nothing has happened."""
    model, pace = Model(), Pace(partial(Random(f"pace {seed}").choice, _PAUSES))
    with Simulation(seed) as sim:
        model.set_time(sim.clock.now())
        _add_denying_policy(sim.api)
        _show_touches(sim, model.touches)
        cluster, restamp = SimCluster(sim, model), SimInstallation(sim, model)
        with_pods = [kind for kind in KINDS if kind != "CronJob"]
        controllers = Controllers(cluster, with_pods, collects_garbage=True)
        yield sim, History(cluster, model, restamp, controllers, seed, scale, pace)
        restamp.check_output()


def _show_touches(sim, touches):
    answer = sim.api.answer

    async def answer_and_show(request):
        if request.verb != "patch" or request.user == TEST or request.kind.name not in KINDS:
            return await answer(request)
        with touches.sending(request.name, sim.clock.now) as answered:
            try:
                return await answer(request)
            finally:
                answered()

    sim.api.answer = answer_and_show


def _add_denying_policy(api):
    """As the soak's ValidatingAdmissionPolicy, which runs after the webhooks."""
    admit = api.admission.admit

    async def admit_or_deny(request, new, old):
        admitted = await admit(request, new, old)
        is_restamps = request.user not in (TEST, "cli") and request.kind.name in KINDS
        if is_restamps and DENIED in o.annotations_of(new):
            raise RefusedError(422, "frozen by policy")
        return admitted

    api.admission.admit = admit_or_deny
