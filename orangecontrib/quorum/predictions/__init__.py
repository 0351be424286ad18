"""Applying a model, and the two forms of its answers: a Predictions table and Results."""
