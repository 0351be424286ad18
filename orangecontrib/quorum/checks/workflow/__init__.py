"""Checks of the widgets and links before a score."""
