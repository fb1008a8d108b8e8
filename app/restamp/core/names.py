"""Names on other people's objects that more than one rule needs."""

PREFIX = "restamp.dev/"

RECORD = PREFIX + "sources"
STAMP = PREFIX + "config-hash"
# Only ever in the reply to a dry run.
EXPLANATION = PREFIX + "explanation"
CHANGE_CAUSE = "kubernetes.io/change-cause"
CAUSE_PREFIX = "restamp: "

NAMESPACE_LABEL = PREFIX + "enabled"
APP_LABEL = "app.kubernetes.io/name"

# Field managers, by which a touch says what it asks for.
ROLL_MANAGER = "restamp-roll"
RECORD_MANAGER = "restamp"
EXPLAIN_MANAGER = "restamp-explain"
# Followed by a stamp: the Job that a CronJob owed for that stamp has been started.
RAN_MANAGER = "restamp-ran-"

RELOADER_STRATEGY = "reloader.stakater.com/rollout-strategy"
