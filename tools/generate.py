"""Writes every file that is made from the code: `make generate`."""

from pathlib import Path

from tools import reference

ROOT = Path(__file__).parent.parent

GENERATED = {
    "docs/reference/flags.md": reference.flags,
    "docs/reference/annotations.md": reference.annotations,
    "docs/reference/monitoring.md": reference.monitoring,
}

if __name__ == "__main__":
    for name, make in GENERATED.items():
        (ROOT / name).write_text(make())
