"""What several commands ask of a cluster, and how they show it."""
