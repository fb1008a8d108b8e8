"""Coverage-guided fuzzing of all that restamp parses."""
