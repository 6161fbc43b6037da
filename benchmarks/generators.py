"""Each task's generator, through Python and as a whole command."""

import gridseq
from benchmarks.timing import command, race, store
from gridseq.tasks import TASKS

SMALL, LARGE = 10, 10_000


def measure(task):
    size, runs = TASKS[task].sizes[-1], {}
    for count in (SMALL, LARGE):
        runs[f"Python, {count:,}, ms"] = lambda n=count: list(gridseq.generate(task, size, n))
        runs[f"command, {count:,}, ms"] = command(
            "generate", task, "--size", size, "--count", count
        )
    next(gridseq.generate(task, size, 1))
    seconds = race(runs, rounds=1, warm=False)
    return {"task": task, "size": size} | {name: 1e3 * time for name, time in seconds.items()}


def main():
    store("generators", [measure(task) for task in TASKS])
