"""`restamp migrate`."""
