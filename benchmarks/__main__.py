"""All timings: `python -m benchmarks`. doc/performance.md holds the output."""

import argparse
import os
import warnings
from importlib import import_module

from .timing import machine

PARTS = ("peers", "recipes", "scaling", "interface", "auditing")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("--only", choices=PARTS)
    only = parser.parse_args().only
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    os.environ["PYTHONWARNINGS"] = "ignore"
    warnings.simplefilter("ignore")
    print(machine())
    for part in [only] if only else PARTS:
        import_module(f"benchmarks.{part}").run()
