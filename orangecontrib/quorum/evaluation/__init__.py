"""Measuring learners on held-out rows."""
