"""Scoring and ranking columns."""
