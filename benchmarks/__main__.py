"""Run the speed benchmarks, or those named, on an idle machine: python -m benchmarks [NAME...]"""

import sys
from importlib import import_module

BESIDE_PEERS = [
    "write_grid",
    "transformer_step",
    "s2g_step",
    "decoding",
    "time_to_accuracy",
    "flatten",
    "labelling",
    "start_up",
]
ALONE = [
    "commands",
    "large_inputs",
    "scaling",
    "recipe_steps",
    "generation",
    "generators",
    "readers",
]

for name in sys.argv[1:] or BESIDE_PEERS + ALONE:
    import_module(f"benchmarks.{name}").main()
