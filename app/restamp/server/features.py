"""The rules that features add to the core. The commands use these lists too."""

from restamp.features.csi import rotation as csi_rotation
from restamp.features.csi import selection as csi
from restamp.features.eviction import rules as eviction
from restamp.features.jobs import rules as jobs
from restamp.features.snapshots import rollback
from restamp.features.stages import waits as stages
from restamp.features.sync_files import rules as sync_files
from restamp.model import limits
from restamp.model.installation import InstallSettings
from restamp.model.workload import Workload
from restamp.selection import warnings
from restamp.selection.rules import Selection
from restamp.stamp.observation import HoldRule, Observation
from restamp.watcher import holds

# The first that applies is the one that is reported.
HOLD_RULES: tuple[HoldRule, ...] = (
    holds.frozen,
    holds.unreadable,
    holds.held_by_hand,
    holds.held_source,
    holds.canary,
    rollback.rejected_before,
    rollback.brings_back_rejected,
    csi_rotation.keeps_rotating,
    holds.flapping,
    holds.pause_period,
    holds.min_interval,
    holds.window,
    holds.waits_for_turn,
)


def about_workload(workload: Workload, install: InstallSettings) -> list[str]:
    """Warnings that follow from the workload alone, whether or not it is managed."""
    found = [*warnings.about_workload(workload, install), *csi.not_honoured(workload, install)]
    return found[: limits.WARNINGS.most]


def about_selection(
    workload: Workload, selection: Selection, install: InstallSettings
) -> list[str]:
    """Warnings about a managed workload that need no read of its sources."""
    return [
        *csi.unwatched(workload, selection, install),
        *jobs.without_permission(workload, selection, install),
        *warnings.about_window(selection),
    ]


def about_sources(observation: Observation, install: InstallSettings) -> list[str]:
    """Warnings about a managed workload whose sources have been read."""
    workload, selection = observation.workload, observation.selection
    here = workload.id.namespace
    usages = {source: usage for source, (usage, _) in observation.watched.items()}
    sources = {source: found for source, (_, found) in observation.watched.items()}
    return [
        *(each.message for each in observation.unmatched if each.is_evident),
        *about_selection(workload, selection, install),
        *eviction.without_permission(workload, selection, install),
        *warnings.about_key_lists(usages, sources, here),
        *warnings.about_sources(observation.choices, observation.metas, here, install),
        *stages.past_the_stages(workload, sources),
        *sync_files.without_permission(workload, selection, usages, install),
        *sync_files.without_effect(workload, selection, usages, install),
    ]
