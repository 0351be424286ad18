"""Scores, their intervals, and the confusion matrix."""
