"""`restamp audit`."""
