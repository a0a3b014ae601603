"""The background process and its pool."""
