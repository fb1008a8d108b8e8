"""`run-on-change`: a CronJob starts one Job for each config change."""
