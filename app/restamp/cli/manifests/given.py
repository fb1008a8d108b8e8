"""What -f and -k name. Apart from the loading, which `--help` should not wait for."""


class Kustomization(str):
    """Among the files: a folder that kubectl is to build."""


def with_kustomized(files: list[str] | None, folders: list[str] | None) -> list[str]:
    return [*(files or ()), *map(Kustomization, folders or ())]
