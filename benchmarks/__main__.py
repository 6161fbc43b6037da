"""Run the speed benchmarks, or those named, on an idle machine: python -m benchmarks [NAME...]"""

import sys
from importlib import import_module

for name in sys.argv[1:] or [
    "write_grid",
    "labelling",
    "flatten",
    "generation",
    "start_up",
    "large_inputs",
]:
    import_module(f"benchmarks.{name}").main()
