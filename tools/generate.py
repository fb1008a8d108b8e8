"""Writes every file that is made from the code: `make generate`."""

from pathlib import Path

from tools import chart_values, crd, manifests, monitoring, reference, statuses

ROOT = Path(__file__).parent.parent

# In order: the installs are rendered from the chart's generated files.
GENERATED = {
    "manifests/chart/kinds.yaml": manifests.kinds,
    "manifests/chart/condition.yaml": manifests.condition,
    "manifests/chart/values.yaml": chart_values.values_yaml,
    "manifests/chart/values.schema.json": chart_values.schema_json,
    "manifests/chart/alerts.yaml": monitoring.alerts,
    "manifests/monitoring/dashboard.json": monitoring.dashboard,
    "manifests/chart/crds/configtemplates.yaml": crd.crd,
    "manifests/crds/configtemplates.yaml": crd.crd,
    "manifests/chart/definitions/sourcestatuses.yaml": crd.source_statuses,
    "manifests/chart/definitions/workloadstatuses.yaml": crd.workload_statuses,
    "manifests/crds/sourcestatuses.yaml": crd.source_statuses,
    "manifests/crds/workloadstatuses.yaml": crd.workload_statuses,
    "manifests/install.yaml": manifests.install,
    "manifests/kustomize/restamp.yaml": manifests.install,
    "manifests/kustomize/kustomization.yaml": manifests.kustomization,
    "docs/reference/chart.md": chart_values.values_page,
    "docs/reference/flags.md": reference.flags,
    "docs/reference/annotations.md": reference.annotations,
    "docs/reference/monitoring.md": reference.monitoring,
    "docs/reference/statuses.md": statuses.statuses,
}

if __name__ == "__main__":
    for name, make in GENERATED.items():
        (ROOT / name).write_text(make())
