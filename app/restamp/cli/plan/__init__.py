"""`restamp plan`."""
