"""Which sources a workload watches, by restamp's, Reloader's or Wave's annotations."""
