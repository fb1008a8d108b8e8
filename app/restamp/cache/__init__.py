"""What a replica keeps of the cluster, and how a workload's sources are read from it."""
