"""The names that restamp writes on other people's objects."""

PREFIX = "restamp.dev/"

RECORD = PREFIX + "sources"
STAMP = PREFIX + "config-hash"
CHANGE_CAUSE = "kubernetes.io/change-cause"
CAUSE_PREFIX = "restamp: "

NAMESPACE_LABEL = PREFIX + "enabled"
APP_LABEL = "app.kubernetes.io/name"

# Field managers, by which a touch says what it asks for.
ROLL_MANAGER = "restamp-roll"
RECORD_MANAGER = "restamp"
# Followed by a stamp: the Job that a CronJob owed for that stamp has been started.
RAN_MANAGER = "restamp-ran-"
