"""Benchmarks. They watch the API server, so every controller is measured alike."""
