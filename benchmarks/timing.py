"""Timing side by side, and keeping the results."""

import json
import platform
import re
import sys
import time
from pathlib import Path
from statistics import median

import torch

GRIDSEQ = [sys.executable, "-m", "gridseq"]
RESULTS = Path(__file__).parent / "results"


def race(contenders, rounds=7, warm=True):
    """The median seconds of each function, over interleaved runs after a warm-up."""
    times = {name: [] for name in contenders}
    for round_number in range(-warm, rounds):
        for name, function in contenders.items():
            start = time.perf_counter()
            function()
            if round_number >= 0:
                times[name].append(time.perf_counter() - start)
    return {name: median(seconds) for name, seconds in times.items()}


def hardware():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    kernels = torch.backends.cpu.get_cpu_capability()
    processor = named[1] if named else platform.machine()
    return f"{processor} ({kernels}), {torch.get_num_threads()} threads, torch {torch.__version__}"


def store(name, rows):
    """Save rows (dictionaries with the same keys), to three significant figures."""
    rows = [
        {k: float(f"{v:.3g}") if isinstance(v, float) else v for k, v in r.items()} for r in rows
    ]
    lines = ",\n".join(f"  {json.dumps(row)}" for row in rows)
    print(name, lines, sep="\n", flush=True)
    text = f'{{"hardware": {json.dumps(hardware())}, "rows": [\n{lines}\n]}}\n'
    (RESULTS / f"{name}.json").write_text(text)
