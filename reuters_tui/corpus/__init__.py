"""Loaders, downloads, splits and the audit."""
