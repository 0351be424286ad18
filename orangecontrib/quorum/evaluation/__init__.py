"""Predictions tables and the ways to measure a learner. Nothing here imports Qt."""
