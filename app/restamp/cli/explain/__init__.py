"""`restamp explain`."""
