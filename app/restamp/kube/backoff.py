import random


def backoff(failures: int, first: float = 0.25, longest: float = 30, at_least: float = 0) -> float:
    """Exponential, and jittered so that those who failed together do not return together."""
    ceiling = min(longest, first * 2 ** min(failures - 1, 30))
    return at_least + random.uniform(ceiling / 2, ceiling)
