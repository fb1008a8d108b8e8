"""The programs that the node takes from the machine's own packages."""

import shutil
from pathlib import Path

from restamp.errors import UserError


def system_program(name: str) -> Path:
    if not (path := shutil.which(name)):
        raise UserError(f"the node needs {name}; docs/development.md lists the packages to install")
    return Path(path)
