"""The kinds, annotations and labels that several modules need."""

SECRET = "Secret"
CONFIG_MAP = "ConfigMap"
SOURCE_KINDS = (SECRET, CONFIG_MAP)
# Also a source, but never stored in the record: only the watcher follows it.
PROVIDER_CLASS = "SecretProviderClass"

PREFIX = "restamp.dev/"
# The apiVersion of restamp's own kinds.
API_VERSION = PREFIX + "v1alpha1"

RECORD = PREFIX + "sources"
STAMP = PREFIX + "config-hash"
# Release 0.2 wrote this beside the record.
NOTES = "state.restamp.dev/notes"
# On a pod template, and so on its pods: the copies that they are to use.
COPIES = PREFIX + "snapshots"
WRITTEN_BY_US = (RECORD, STAMP, COPIES)
# On a copy.
COPY_LABEL = PREFIX + "copy"
COPY_OF = PREFIX + "copy-of"
# Only ever in the reply to the dry run of `doctor`.
HEALTH = PREFIX + "health"
CHANGE_CAUSE = "kubernetes.io/change-cause"
CAUSE_PREFIX = "restamp: "

NAMESPACE_LABEL = PREFIX + "enabled"
# An annotation of a workload, or a label of pods.
STRATEGY = PREFIX + "strategy"
EVICT = "evict"
# Kubernetes mounts this ConfigMap in nearly every pod, with the service account's token.
ROOT_CA = "kube-root-ca.crt"
APP_LABEL = "app.kubernetes.io/name"

RELOADER_STRATEGY = "reloader.stakater.com/rollout-strategy"
CERTIFICATE = "tls.crt"
HELM_HOOK, HELM_RELEASE = "helm.sh/hook", "meta.helm.sh/release-name"
# Helm keeps each revision of a release in a Secret, whose name goes on with `NAME.vNUMBER`.
HELM_RECORD_PREFIX = "sh.helm.release.v1."
# The field managers of Helm's command, and of Flux's controller.
HELM_MANAGERS = ("helm", "helm-controller")
SYNC_WAVE, SYNC_HOOK = "argocd.argoproj.io/sync-wave", "argocd.argoproj.io/hook"
