"""Every target, with the inputs that it starts from."""

import json

import yaml

from tests.fuzz import admission, objects, parsers, settings, stored
from tests.support import objects as o
from tests.support.reloader_values import EVERYWHERE, HELM_RELEASE, UMBRELLA
from tests.unit.stamp.goldens import RECORD_1, RECORD_2, SEALED, STATUS, UNSEALED

_OBJECTS = [o.secret("db", a="grüße"), o.config_map("app", a="1"), o.workload("web")]
_RESHAPINGS = ["", "\x05\x01CREATE", "a\x01\nb\x02gone"]
_FILTERS = "$(A|json) $(B|yaml|indent:4) $(C|base64) $(B|shell) $(A|xml|url|toml)"

# An annotation may have 256 KiB, unless a target has its own size here.
LONGEST = {"admission-body": 2 * admission.LARGEST_OBJECT, "admission-large": 300}
LONGEST |= dict.fromkeys(("admission-fields", "templates", "manifests"), admission.LARGEST_OBJECT)
LONGEST |= dict.fromkeys(("status", "status-fields"), admission.LARGEST_OBJECT)

TARGETS = {
    "admission-body": (admission.body, [admission.REVIEW]),
    "admission-fields": (admission.fields, _RESHAPINGS),
    "admission-large": (admission.large, admission.LARGE_SEEDS),
    "lists": (parsers.lists, ["db, shared/ca-*\n*.tls"]),
    "key-lists": (
        parsers.key_lists,
        ["tls[*.p12, ca.crt], shared/ca-*[\n A_b*c*,\n],db", "a[b, c"],
    ),
    "patterns": (parsers.patterns, [r"db,app-.*,(a|b)+[0-9]{2,3}\d"]),
    "durations": (parsers.durations, ["1h30m", "+.5s", "100µs", "0"]),
    "windows": (
        parsers.windows,
        ["0 2 * * 1-5 for 2h Europe/Berlin", "*/5 1,2 L JAN-OCT 5#2 for 90m", "0 0 LW * 5L for 1s"],
    ),
    "record": (stored.record, [RECORD_1, SEALED, UNSEALED, RECORD_2]),
    "sealed": (stored.sealed, [json.loads(SEALED)["sealed"], UNSEALED]),
    "legacy": (stored.legacy, stored.LEGACY_SEEDS),
    "status": (stored.status, [STATUS]),
    "status-fields": (stored.status_fields, _RESHAPINGS),
    "readers": (objects.readers, _RESHAPINGS),
    "applying": (objects.applying, _RESHAPINGS),
    "kubeconfigs": (objects.kubeconfigs, [objects.KUBECONFIG]),
    "settings": (settings.every_setting, ["true", "-1", "5m", "team-a", "db[a], x/*", "1, 10%"]),
    "stages": (settings.stages, ["1, 10%, 100%"]),
    "freezes": (settings.freezes, ["true", "2030-01-31T02:00:00.5+01:00"]),
    "quantities": (settings.quantities, ["1.5Gi", "-1e3", "100m"]),
    "intents": (settings.intents, ["restamp-force-refresh-0a", "restamp-rollback-0a:1b"]),
    "markdown": (settings.markdown, ["@all `a` | [b](c)\n<d>"]),
    "copies": (parsers.copies, ['{"Secret/db":"db-restamp-0a","ConfigMap/app":""}']),
    "selectors": (parsers.selectors, ["a=b,c!=d,!e,f in (g, h),i notin (j),k:*"]),
    "templates": (parsers.templates, [_FILTERS, '  $$ $(X|default:"a\\n"|indent) $(E|default:b)']),
    "reloader-values": (parsers.reloader_values, [EVERYWHERE, UMBRELLA, HELM_RELEASE]),
    "manifests": (
        parsers.manifests,
        [
            yaml.safe_dump_all(_OBJECTS),
            json.dumps({"apiVersion": "v1", "kind": "List", "items": _OBJECTS}),
            "a: &a {b: !!binary YQ==, 1: !!set {c}}\n<<: *a\nd: [*a, 0x1, 1e3, ~, !!float 1]",
            "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata:\n  a: |\n    YQ==\n",
        ],
    ),
}
