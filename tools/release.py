"""Builds the files and the image of a release, all of one version: `make release`."""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from restamp.demo.binaries import program
from restamp.demo.processes import run
from restamp.errors import UserError
from tools import manifests
from tools.generate import ROOT

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
# Docker is last, because its client may be there without its daemon.
ENGINES = ("buildah", "podman", "docker")
PIP = (sys.executable, "-m", "pip")

_REPOSITORY = re.compile(r"([\w.-]+(:\d+)?/)?[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)*")


def build_files(out, repository):
    """Nothing reaches `out` unless all was built, and other files there stay."""
    with tempfile.TemporaryDirectory(prefix="restamp-release-") as name:
        scratch, built = Path(name), Path(name) / "built"
        run([*PIP, "wheel", "--no-deps", f"--wheel-dir={built}", ROOT])
        _package_chart(built, scratch, repository)
        (built / f"restamp-{VERSION}-install.yaml").write_text(_plain_install(repository))
        (built / f"restamp-{VERSION}.cdx.json").write_text(_sbom(scratch))
        (built / "SHA256SUMS").write_text("".join(map(_checksum, sorted(built.iterdir()))))
        shutil.copytree(built, out, dirs_exist_ok=True)
        return [out / path.name for path in sorted(built.iterdir())]


def _package_chart(built, scratch, repository):
    chart = shutil.copytree(manifests.CHART, scratch / "chart")
    # As text, so that `helm show values` keeps its comments.
    values = chart / "values.yaml"
    values.write_text(_set(values.read_text(), "repository", "restamp", repository))
    run([program("helm4"), "package", chart, f"--destination={built}"], "", {"HOME": str(scratch)})


def _plain_install(repository):
    # This also fails for a chart of another version.
    return _set(manifests.install(), "image", f"restamp:{VERSION}", f"{repository}:{VERSION}")


def _set(text, key, old, new):
    line = rf'^( +{key}: )"?{re.escape(old)}"?$'
    changed, count = re.subn(line, rf'\1"{new}"', text, flags=re.M)
    if count != 1:
        raise UserError(f"the chart should have `{key}: {old}` once, and has it {count} times")
    return changed


def _sbom(scratch):
    """Of an environment like the image's, since only installed packages tell their licences."""
    python = scratch / "runtime/bin/python"
    run([sys.executable, "-m", "venv", "--without-pip", scratch / "runtime"])
    lock = ("--no-deps", "--require-hashes", f"--requirement={ROOT}/requirements/runtime.txt")
    run([*PIP, f"--python={python}", "install", "--no-compile", "--only-binary=:all:", *lock])
    command = [sys.executable, "-m", "cyclonedx_py", "environment", "--output-reproducible"]
    # The packages on a PYTHONPATH would be listed too.
    found = run(
        [*command, f"--pyproject={ROOT / 'pyproject.toml'}", python], "", {"PYTHONPATH": ""}
    )
    # A reference can say where this machine got a package. Its purl is enough to find it.
    sbom = json.loads(
        found, object_hook=lambda obj: {k: v for k, v in obj.items() if k != "externalReferences"}
    )
    return json.dumps(sbom, indent=2) + "\n"


def _checksum(path):
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n"


def find_engine(wanted):
    candidates = [wanted] if wanted else ENGINES
    if engine := next(filter(None, map(shutil.which, candidates)), None):
        return engine
    raise UserError(f"the image needs {' or '.join(candidates)}; --no-image leaves it out")


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="make release", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("dist"), help="the folder for the files")
    parser.add_argument("--repository", default="restamp", help="the image's name, without a tag")
    image = parser.add_mutually_exclusive_group()
    image.add_argument("--engine", choices=ENGINES, help="the default is the first on PATH")
    image.add_argument("--no-image", action="store_true", help="build only the files")
    parser.add_argument("flags", nargs="*", help="after --, more flags for the engine's build")
    options = parser.parse_args(arguments)
    if not _REPOSITORY.fullmatch(options.repository):
        raise UserError(f"--repository: {options.repository!r} is no image's name without a tag")
    engine = None if options.no_image else find_engine(options.engine)
    print(*build_files(options.out, options.repository), sep="\n", flush=True)
    if engine:
        tag = f"{options.repository}:{VERSION}"
        if subprocess.run([engine, "build", f"--tag={tag}", *options.flags, ROOT]).returncode:
            raise UserError(f"{engine} did not build the image; --engine chooses another")
        print(tag)


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(f"restamp: {error}")
