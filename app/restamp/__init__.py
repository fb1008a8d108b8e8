"""restamp keeps pods running on their current Secrets and ConfigMaps."""
