"""The order in which `serve --help` and the reference show the settings."""

from restamp.model.installation import RELOADER_NAMES

FLAG_GROUPS = {
    "Common": ("default_mode", "namespaces", "observe", "hold", "settle", "rate", "log_level"),
    "What is watched": (
        "namespaces_to_ignore",
        "namespace_selector",
        "resource_label_selector",
        "resources_to_ignore",
        "ignored_workload_types",
        "extra_kinds",
        "allow_cross_namespace",
        "enable_csi_integration",
    ),
    "Rollouts": (
        "workload_default",
        "selected_defaults",
        "source_default",
        "max_concurrent_rollouts",
    ),
    "What restamp may write": (
        "snapshots",
        "snapshot_grace",
        "config_templates",
        "create_jobs",
        "evict_pods",
        "patch_pods",
    ),
    "Notifications": (
        "notify_url",
        "notify_folder",
        "notify_format",
        "notify_heading",
        "notify_proxy",
    ),
    "The process": (
        "kubeconfig",
        "namespace",
        "name",
        "host",
        "port",
        "metrics_port",
        "webhook_url",
        "shutdown_delay",
        "log_format",
    ),
    "Certificates": (
        "cert_lifetime",
        "tls_cert_file",
        "tls_key_file",
        "tls_ca_file",
        "client_ca_file",
    ),
    "Other names for Reloader's annotations": tuple(RELOADER_NAMES),
}
