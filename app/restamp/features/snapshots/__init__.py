"""Runs pods on immutable copies of their sources, so that a rollback brings config back."""
