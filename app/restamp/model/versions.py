"""resourceVersions, which are opaque by contract and numbers in practice."""


def is_older(version: str, other: str) -> bool:
    """Compares two resourceVersions of one resource. Unless both are numbers, neither is older."""
    # Without `int`, which raises on a forged version of thousands of digits.
    are_numbers = version.isdecimal() and other.isdecimal()
    return are_numbers and (len(version), version) < (len(other), other)
