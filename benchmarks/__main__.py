"""Run the speed benchmarks, or those named: python -m benchmarks [NAME...]. Keep the machine idle."""

import sys
from importlib import import_module

for name in sys.argv[1:] or ["write_grid", "labelling", "flatten", "limits"]:
    import_module(f"benchmarks.{name}").main()
