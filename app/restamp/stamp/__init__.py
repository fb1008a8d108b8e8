"""Digests, the record, and the admission decision."""
