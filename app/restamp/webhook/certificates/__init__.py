"""The key, the serving certificate, and keeping the registration in line with them."""
