"""Touches a workload when its config has changed, and reports what keeps it from rolling."""
