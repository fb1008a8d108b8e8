"""Evicts the outdated pods that a new stamp leaves in place, and an operator's own pods."""
