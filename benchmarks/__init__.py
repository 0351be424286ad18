"""Measurements behind the figures in doc/. Run each as `python -m benchmarks.NAME`."""

import orangecontrib.quorum.runner  # noqa: F401  (it must come before Qt)
