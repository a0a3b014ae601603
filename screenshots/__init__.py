"""The screenshots in the README and the docs, and the command that takes them."""
