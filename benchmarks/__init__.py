"""Measurements behind the figures in doc/. Run each as `python -m benchmarks.NAME`."""
