"""Rolls a workload when a Secrets Store CSI volume rotates."""
