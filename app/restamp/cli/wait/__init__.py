"""`restamp wait`."""
