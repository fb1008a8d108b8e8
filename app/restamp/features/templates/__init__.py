"""ConfigTemplates: config files with values from Secrets and ConfigMaps in them."""
