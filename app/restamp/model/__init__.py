"""Workloads, sources, pods and settings, reduced to what the rules read."""
