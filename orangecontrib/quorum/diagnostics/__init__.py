"""Findings about data and results. Nothing here imports Qt."""
