"""How long a whole command takes to answer one input, beside importing torch."""

import subprocess
import sys

from benchmarks.timing import command, race, store

TORCH = 'python -c "import torch"'


def main():
    contenders = {
        TORCH: lambda: subprocess.run([sys.executable, "-c", "import torch"], check=True),
        "gridseq predict, one sum": command("predict", "builtin:addition", "12+34"),
        "gridseq predict, one matrix": command("predict", "builtin:transpose", "[[1,2],[3,4]]"),
        "gridseq --help": command("--help"),
    }
    seconds = race(contenders, rounds=5)
    rows = [
        {"command": name, "seconds": time, "more than the import": time - seconds[TORCH]}
        for name, time in seconds.items()
    ]
    store("start_up", rows)
