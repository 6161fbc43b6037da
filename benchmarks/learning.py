"""Time to learn a file, beside other learners: python -m benchmarks.learning [ROW...] --seeds N

Each learner has one thread, and is timed by the CPU's clock. gridseq's time is that of the whole
`train`, with its race and verdict. A peer is tuned first, for free, and then gets ten times that.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from random import Random
from string import ascii_lowercase

import torch

import gridseq
from benchmarks.learners import base
from benchmarks.learners.graphs import MaxNetwork
from benchmarks.learners.mazes import DeepThinking
from benchmarks.learners.pointer_generator import PointerGenerator
from benchmarks.learners.sequences import Lstm, RotaryTransformer, StackRnn
from benchmarks.timing import RESULTS, cpu_time, hardware
from gridseq.core.example import Example, key_of
from gridseq.tasks import TASKS

BUDGET = 10
SEQUENCE_PEERS = {"x-transformers": RotaryTransformer, "LSTM": Lstm, "Stack-RNN": StackRnn}


@dataclass
class Row:
    draw: Callable[[Random, int], Example]
    sizes: range
    examples: int
    peers: dict[str, type[base.Peer]]
    tests: dict[int, int]
    """The examples at each size: the largest trained one, and about ten times that."""


def name(rng, size):
    """`Ada King` gives `King, A.`. Its size is the most letters in a word."""
    words = ("".join(rng.choices(ascii_lowercase, k=rng.randint(2, size))) for _ in range(2))
    first, last = map(str.capitalize, words)
    return Example(f"{first} {last}", f"{last}, {first[0]}.", size)


def day(rng, size):
    """`2021-03-05` gives `05.03.2021`. All have one size."""
    drawn = date(1900, 1, 1) + timedelta(rng.randrange(150 * 365))
    return Example(f"{drawn:%Y-%m-%d}", f"{drawn:%d.%m.%Y}", size)


def of_task(task, examples, peers, tests):
    return Row(TASKS[task].draw, TASKS[task].sizes, examples, peers, tests)


ROWS = {
    **{
        task: of_task(task, 40_000, SEQUENCE_PEERS, {40: 200, 400: 100})
        for task in ("parity", "reverse", "duplicate", "binary-addition")
    },
    **{
        f"{label}-{count}": Row(draw, range(10, 11), count, {"yoyodyne": PointerGenerator}, tests)
        for label, draw, tests in (("names", name, {10: 200, 100: 100}), ("dates", day, {10: 200}))
        for count in (8, 100, 1000)
    },
    "bfs": of_task("bfs", 10_000, {"PyTorch Geometric": MaxNetwork}, {16: 200, 160: 100}),
    "maze": of_task("maze", 4000, {"Deep Thinking": DeepThinking}, {9: 200, 91: 20}),
}


def draw_sets(row, seed):
    """The training examples, and test sets that share no input with them."""
    rng = Random(f"learning/{seed}")
    tests = [[row.draw(rng, size) for _ in range(count)] for size, count in row.tests.items()]
    held, examples = {key_of(example.input) for test in tests for example in test}, []
    while len(examples) < row.examples:
        if key_of((example := row.draw(rng, rng.choice(row.sizes))).input) not in held:
            examples.append(example)
    return examples, tests


def learn_with_gridseq(examples, tests, seed):
    """The seconds, and the accuracy of its guesses on each test set."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "examples.jsonl")
        lines = (json.dumps({"input": e.input, "output": e.output}) + "\n" for e in examples)
        file.write_text("".join(lines))
        start = cpu_time()
        model = gridseq.train(file, seed=seed, workers=1, device="cpu", quiet=True)
        seconds = cpu_time() - start
    scored = (model.evaluate([(e.input, e.output) for e in test]) for test in tests)
    return seconds, [evaluation.overall.exact for evaluation in scored]


def run(label, seed, peers):
    row = ROWS[label]
    examples, tests = draw_sets(row, seed)
    seconds, exact = learn_with_gridseq(examples, tests, seed)
    reached = [seconds if share >= base.GOAL else None for share in exact]
    learners = {"gridseq": {"budget": seconds, "reached": reached, "exact": exact}}
    for peer, family in row.peers.items():
        if peers and peer not in peers:
            continue
        rate, budget = base.best_rate(family, examples, seconds, seed), BUDGET * seconds
        reached, exact = base.learn(family, examples, tests, rate, budget, seed)
        learners[peer] = {"budget": budget, "rate": rate, "reached": reached, "exact": exact}
    record = json.dumps({"hardware": hardware(), "tests": row.tests, "learners": learners})
    print(label, seed, record, flush=True)
    (RESULTS / "learning").mkdir(exist_ok=True)
    (RESULTS / "learning" / f"{label}.{seed}.json").write_text(record + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", choices=ROWS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[111])
    parser.add_argument("--peers", nargs="+", default=[], help="only these")
    options = parser.parse_args()
    torch.set_num_threads(1)
    for seed in options.seeds:
        for label in options.rows or ROWS:
            run(label, seed, options.peers)
