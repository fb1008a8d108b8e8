"""One folder for each feature. `server/features.py` joins them to the core."""
