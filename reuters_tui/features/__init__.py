"""From text to model input."""
