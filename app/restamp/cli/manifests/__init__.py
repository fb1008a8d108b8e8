"""Reads, merges and renders manifests, with no cluster."""
