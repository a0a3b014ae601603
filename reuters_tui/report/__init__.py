"""The written report and its figures."""
