"""One fit from start to end."""
