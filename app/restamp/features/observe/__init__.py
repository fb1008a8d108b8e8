"""Observe mode: restamp reports what it would do, and replaces no pod."""
