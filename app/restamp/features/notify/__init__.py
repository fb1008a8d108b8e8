"""Posts rollouts and failures to a chat or a URL."""
