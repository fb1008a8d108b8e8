"""`restamp doctor`."""
