"""How long a whole command takes to answer one input, beside importing torch."""

import contextlib
import subprocess
import sys
import tempfile

import gridseq
from benchmarks.timing import GRIDSEQ, race, store


def start_up():
    commands = {
        "gridseq --help": [*GRIDSEQ, "--help"],
        'python -c "import torch"': [sys.executable, "-c", "import torch"],
        "gridseq predict, one sum": [*GRIDSEQ, "predict", "add", "12+34"],
        "gridseq predict, one matrix": [*GRIDSEQ, "predict", "transpose", "[[1,2],[3,4]]"],
    }
    contenders = {
        name: lambda command=command: subprocess.run(command, check=True, capture_output=True)
        for name, command in commands.items()
    }
    return [{"command": name, "seconds": s} for name, s in race(contenders, rounds=5).items()]


def main():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sums = list(gridseq.generate("addition", 2, 200))
        gridseq.train(sums, "add", steps=50, quiet=True)
        gridseq.train("transpose", "transpose", size="1-3", steps=1, quiet=True)
        store("start_up", start_up())
