"""Painting. A view knows nothing of ports or settings."""
