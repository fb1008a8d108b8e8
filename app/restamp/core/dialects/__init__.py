"""Readers of other tools' annotations. Each yields a `Selection`."""
