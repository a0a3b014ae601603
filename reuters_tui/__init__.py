"""A terminal workbench for text-classification studies."""
