"""What ten times the length, cells or edges costs each family in prediction."""

from functools import partial
from random import Random

import torch

import gridseq
from benchmarks.timing import cpu_time, race, store
from gridseq.core.example import symbol_count
from gridseq.networks.batch import END
from gridseq.tasks import TASKS

# The recipe, its task, the steps to train for (or None for the bundled model), and two sizes.
CASES = [
    ("automaton", "parity", 100, 10_000, 100_000),
    ("pushdown", "brackets", 100, 3000, 30_000),
    ("stacks", "reverse", 20, 2000, 20_000),
    ("read-loops", "duplicate", 200, 2000, 20_000),
    ("s2g-scan", "addition", None, 5000, 50_000),
    ("s2g-systolic", "multiplication", None, 40, 400),
    ("ripple", "square-root", 20, 300, 3000),
    ("looped", "program", None, 300, 3000),
    ("coordinates", "transpose", None, 40, 126),
    ("local", "life", 100, 150, 474),
    ("sweeps", "running-sums", 100, 150, 474),
    ("lines", "gravity", 100, 100, 316),
    ("picks", "crop", 100, 150, 474),
    ("roles", "life", 20, 100, 316),
    ("trails", "maze", 400, 61, 193),
    ("messages", "bfs", 400, 3000, 23_500),
    ("looped", "independent-set", None, 19, 60),
    ("deduction", "sudoku", None, "6x6:14", "16x16:128"),
]
LOOPED = ("local", "trails", "messages", "deduction")


def model_of(recipe, task, steps):
    if steps is None:
        return gridseq.load(f"builtin:{task}", "cpu")
    rng, source = Random(0), TASKS[task]
    examples = (source.draw_training(rng, source.sizes) for _ in range(1000))
    pairs = [(example.input, example.output) for example in examples]
    settings = {"variants": [{}], "retries": []}
    model = gridseq.train(pairs, recipe=recipe, steps=steps, settings=settings, quiet=True)
    if recipe in ("stacks", "ripple"):  # so little trained, they would end their answers at once
        model.network.head.bias.data[END] = -1e4
    return model


def row(recipe, task, steps, *sizes):
    model = model_of(recipe, task, steps)
    records = [next(iter(gridseq.generate(task, size, 1))) for size in sizes]
    inputs = [model.accept(record["input"]) for record in records]
    runs = {number: partial(model.run, [value]) for number, value in enumerate(inputs)}
    seconds = race(runs, rounds=3, clock=cpu_time)
    loops = recipe in LOOPED or model.kind.name == "graph"
    with torch.no_grad():
        if loops:
            units = [len(model.network.trace(model.encode([value]))["loops"]) for value in inputs]
        else:
            units = [symbol_count(record["output"]) for record in records]
    return {
        "recipe": recipe,
        "task, sizes": f"{task}, {sizes[0]} and {sizes[1]}",
        "input, times larger": symbol_count(inputs[1]) / symbol_count(inputs[0]),
        "the larger, ms": 1e3 * seconds[1],
        "times longer": seconds[1] / seconds[0],
        "for each": "loop" if loops else "output symbol",
        "times longer for each": seconds[1] / units[1] / (seconds[0] / units[0]),
    }


def main():
    store("scaling", [row(*case) for case in CASES])
