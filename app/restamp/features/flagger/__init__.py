"""Follows a Flagger Canary's target through to the primary, whose pods serve."""
