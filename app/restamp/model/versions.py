"""resourceVersions, which are opaque by contract and numbers in practice."""


def is_older(version: str, other: str) -> bool:
    """Compares two resourceVersions of one resource. Unless both are numbers, neither is older."""
    return version.isdecimal() and other.isdecimal() and int(version) < int(other)
