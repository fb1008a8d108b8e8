"""Stages, order, caps on concurrency, and the bake that tells whether a rollout is good."""
