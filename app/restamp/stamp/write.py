"""One write to a workload, and which row of the decision it falls under."""

from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property

from restamp.model import names
from restamp.model.checksums import checksums_in
from restamp.model.installation import InstallSettings
from restamp.model.kind import WorkloadKind
from restamp.model.objects import Json, annotations, count_values, mapping, without_annotations
from restamp.model.workload import read_workload
from restamp.stamp.digest import Key
from restamp.stamp.record import Record
from restamp.stamp.request import (
    Refresh,
    RollBack,
    TouchRequest,
    last_rollout_id,
    parse_request,
    plain,
)
from restamp.stamp.stored import load_record, unsealed

_OURS = (names.STAMP, names.COPIES)
_LISTS = tuple(names.PREFIX + verb for verb in ("include-", "extra-", "exclude-"))
# About 1,500 variables. A larger template is compared as written, which takes no time.
_MOST_VALUES_DECODED = 10_000


class WriteKind(StrEnum):
    CREATE = "create"
    TEMPLATE = "template"
    ROLL = "roll"
    RECORD = "record"
    # Helm applies an unchanged workload. That rolls it or records it, as a touch would.
    HELM = "helm"
    OTHER = "other"

    @property
    def has_new_template(self) -> bool:
        return self in (WriteKind.CREATE, WriteKind.TEMPLATE)


class Write:
    def __init__(
        self,
        kind: WorkloadKind,
        namespace: str,
        old: Json | None,
        new: Json,
        install: InstallSettings,
        key: Key,
        manager: str = "",
        user: str = "",
        is_dry_run: bool = False,
    ) -> None:
        self.old, self.new, self.key, self.user = old, new, key, user
        self.asked = parse_request(manager)
        self.request = plain(self.asked)
        self.workload = read_workload(kind, namespace, new, install)
        # The stamp and the record come from the stored object, since clients drop or rewind the
        # incoming ones. A create has only its own, from a saved manifest. A pod's do not count: its
        # operator may have copied them from the last pod.
        before = (new if kind.template_path else {}) if old is None else old
        old_template, own = mapping(before, *kind.template_path), annotations(before)
        self.old_stamp = annotations(old_template).get(names.STAMP)
        self.old_copies = annotations(old_template).get(names.COPIES)
        self.old_record, self.old_notes = own.get(names.RECORD), own.get(names.NOTES)
        self.old_cause = own.get(names.CHANGE_CAUSE)

        if old is None:
            self.kind = WriteKind.CREATE
        elif not same_template(kind, old_template, mapping(new, *kind.template_path)):
            self.kind = WriteKind.TEMPLATE
        elif self.request is TouchRequest.ROLL:
            self.kind = WriteKind.ROLL
        elif self.request is TouchRequest.RECORD:
            self.kind = WriteKind.RECORD
        elif manager in names.HELM_MANAGERS and not is_dry_run:  # a diff must show no drift
            self.kind = WriteKind.HELM
        else:
            self.kind = WriteKind.OTHER
            # Record a new key list at once: a key that it leaves out may change before the watcher
            # touches.
            if _key_lists(annotations(new)) - _key_lists(own) and not self.may_roll_back:
                self.kind = WriteKind.RECORD

    @cached_property
    def record(self) -> Record | None:
        """The stored record. None if its format is newer."""
        encoded = unsealed(self.old_record, self.key)
        record = load_record(self.workload.id.namespace, encoded, self.old_notes, self.old_stamp)
        return record or (Record() if self.kind is WriteKind.CREATE else None)

    @cached_property
    def changes_only_checksums(self) -> bool:
        """Whether a chart is rolling the workload for its config, and changes nothing else."""
        if self.kind is not WriteKind.TEMPLATE or not self.workload.checksum:
            return False
        kind = self.workload.id.kind
        both = [mapping(obj, *kind.template_path) for obj in (self.old, self.new)]
        return same_template(kind, *(without_annotations(t, checksums_in(t)) for t in both))

    def is_about_stored(self, request: Refresh | RollBack) -> bool:
        """False if the pods have been rolled since the sender looked at them."""
        return request.replaces == last_rollout_id(self.old_stamp, self.record or Record())

    @property
    def is_ours(self) -> bool:
        return self.asked not in (None, TouchRequest.UNNAMED)

    @property
    def is_forced(self) -> bool:
        return (
            self.asked.is_forced
            if isinstance(self.asked, Refresh)
            else self.asked is TouchRequest.FORCE
        )

    @property
    def may_roll_back(self) -> bool:
        """Whether it may be an undo or a rollback touch. An apply of an old manifest is neither."""
        if isinstance(self.asked, RollBack):
            return self.kind is WriteKind.OTHER and self.is_about_stored(self.asked)
        if self.request is not TouchRequest.UNNAMED or not self.workload.copies:
            return False
        is_rewound = (
            self.workload.stamp != self.old_stamp or self.workload.copies != self.old_copies
        )
        return self.kind is WriteKind.TEMPLATE or (is_rewound and self.kind is WriteKind.OTHER)


def _key_lists(own: Mapping[str, str]) -> set[tuple[str, str]]:
    return {(key, value) for key, value in own.items() if key.startswith(_LISTS) and "[" in value}


def same_template(kind: WorkloadKind, first: Json, second: Json) -> bool:
    if first == second:
        return True
    first, second = without_annotations(first, _OURS), without_annotations(second, _OURS)
    if first == second:
        return True
    most = _MOST_VALUES_DECODED
    is_small = all(count_values(template, most) <= most for template in (first, second))
    return is_small and kind.same_template(first, second)
