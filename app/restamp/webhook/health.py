"""What a replica says of itself in reply to the dry run of `restamp doctor`."""

from dataclasses import dataclass, field


@dataclass
class ServerHealth:
    version: str
    certificate_expires: float
    has_leader: bool
    problems: list[str]
    leader_version: str
    certificate_lifetime: float
    # What is off for want of an optional permission, by the chart value that grants it.
    switched_off: dict[str, str] = field(default_factory=dict)
    evicts_pods: bool = False
    notify_problems: list[str] = field(default_factory=list)
