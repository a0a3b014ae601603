"""Measurements of speed, memory and coverage. Run each with python -m."""
