"""A source's history, and the rule for which content of it a container has."""
