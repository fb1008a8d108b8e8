from restamp.demo.binaries import install
from restamp.demo.processes import run


def lint_workflows(*files, stdin=""):
    programs = install(["actionlint==1.7.12", "shellcheck"])
    run([programs / "actionlint", f"-shellcheck={programs / 'shellcheck'}", *files], stdin)
