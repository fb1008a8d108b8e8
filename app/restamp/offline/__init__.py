"""Answers from manifests alone."""
