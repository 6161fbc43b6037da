"""write_grid, forward and backward, beside the paper's recurrence, plain and compiled."""

from functools import partial
from itertools import accumulate

import torch
from torch.profiler import profile

from benchmarks.timing import race, store, with_mean
from gridseq.nn import write_grid
from tests.helpers import recurrence, write_token

# (batch, tokens, rows, cols, dim)
SHAPES = [
    (64, 40, 3, 25, 128),
    (64, 100, 3, 25, 128),
    (32, 300, 4, 8, 128),
    (1, 20, 3, 25, 128),
    (256, 20, 3, 25, 128),
    (1, 2000, 3, 25, 128),
    (8, 2000, 4, 8, 128),
]


def peak_bytes(function):
    """The most tensor memory alive at once, from torch's own record of allocations."""
    with profile(profile_memory=True) as run:
        function()
    events = [e for e in run.profiler.kineto_results.events() if e.name() == "[memory]"]
    return max(accumulate(e.nbytes() for e in sorted(events, key=lambda e: e.start_ns())))


def both_ways(write, actions, tokens, probe):
    grid = write(actions, tokens, *probe.shape[1:3])
    return grid, *torch.autograd.grad(grid, (actions, tokens), probe)


def compiled(length):
    """A short recurrence is compiled whole. A long one would take hours, so its step is."""
    torch.compiler.reset()
    if length <= 20:
        return torch.compile(recurrence, dynamic=False)
    return partial(recurrence, step=torch.compile(write_token, dynamic=False))


def measure(batch, length, rows, cols, dim):
    torch.manual_seed(0)
    given = (
        torch.randn(batch, length, 3).softmax(-1).requires_grad_(),
        torch.randn(batch, length, dim, requires_grad=True),
        torch.randn(batch, rows, cols, dim),
    )
    writers = {"ours": write_grid, "plain": recurrence, "compiled": compiled(length)}
    runs = {name: partial(both_ways, write, *given) for name, write in writers.items()}
    for name in ("plain", "compiled"):
        torch.testing.assert_close(runs["ours"](), runs[name](), atol=1e-3, rtol=1e-3)
    seconds = race(runs, rounds=5, warm=False, least=0.02)
    return {
        "batch, tokens, rows, cols, dim": f"{batch}, {length}, {rows}, {cols}, {dim}",
        "gridseq, ms": 1e3 * seconds["ours"],
        "times faster": seconds["plain"] / seconds["ours"],
        "than compiled": seconds["compiled"] / seconds["ours"],
        "times less memory": peak_bytes(runs["plain"]) / peak_bytes(runs["ours"]),
    }


def main():
    found = [measure(*shape) for shape in SHAPES]
    store("write_grid", with_mean(found, "times faster", "than compiled", "times less memory"))
