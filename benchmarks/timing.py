"""Timing side by side, and keeping the results."""

import json
import os
import platform
import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import torch

GRIDSEQ = [sys.executable, "-m", "gridseq"]
RESULTS = Path(__file__).parent / "results"


def cpu_time():
    """A clock that counts this process and its finished children, and no other program."""
    return time.process_time() + os.times().children_user + os.times().children_system


def race(contenders, rounds=7, warm=True, least=0.0, clock=time.perf_counter):
    """The median seconds of each function, over interleaved runs after a warm-up.

    Within a round, a function is repeated until `least` seconds have passed.
    """
    times = {name: [] for name in contenders}
    for round_number in range(-warm, rounds):
        for name, function in contenders.items():
            start, calls = clock(), 0
            while not calls or clock() - start < least:
                function()
                calls += 1
            if round_number >= 0:
                times[name].append((clock() - start) / calls)
    return {name: median(seconds) for name, seconds in times.items()}


def fastest(contenders):
    """The name of the function that a short race favours."""
    seconds = race(contenders, rounds=1)
    return min(seconds, key=seconds.get)


def run_command(*arguments, checkout=None):
    """A whole command's seconds, and what it prints. `checkout` is another version."""
    environment = os.environ | ({"PYTHONPATH": str(Path(checkout, "src"))} if checkout else {})
    start = time.perf_counter()
    command = [*GRIDSEQ, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, done.stdout


def command(*arguments):
    """A function that runs `gridseq` as a whole process."""
    return partial(run_command, *arguments)


def hardware():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    kernels = torch.backends.cpu.get_cpu_capability()
    processor = named[1] if named else platform.machine()
    gpu = f"{torch.cuda.get_device_name()} and " if torch.cuda.is_available() else ""
    threads = torch.get_num_threads()
    return f"{gpu}{processor} ({kernels}), {threads} threads, torch {torch.__version__}"


def with_mean(rows, *columns):
    """The rows, and a last one with these columns' geometric means."""
    last = dict.fromkeys(rows[0], "") | {next(iter(rows[0])): "geometric mean"}
    return [*rows, last | {key: geometric_mean(row[key] for row in rows) for key in columns}]


def store(name, rows):
    """Save rows (dictionaries with the same keys), to three significant figures."""
    rows = [
        {k: float(f"{v:.3g}") if isinstance(v, float) else v for k, v in r.items()} for r in rows
    ]
    lines = ",\n".join(f"  {json.dumps(row)}" for row in rows)
    print(name, lines, sep="\n", flush=True)
    text = f'{{"hardware": {json.dumps(hardware())}, "rows": [\n{lines}\n]}}\n'
    (RESULTS / f"{name}.json").write_text(text)
