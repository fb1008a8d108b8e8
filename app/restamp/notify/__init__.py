"""Notifications to chat and other webhooks."""
