"""Random work and random faults against two replicas, judged by an independent model."""
