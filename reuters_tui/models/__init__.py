"""The classifiers and their training steps."""
