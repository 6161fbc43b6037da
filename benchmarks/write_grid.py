"""write_grid, forward and backward, beside the paper's step-by-step recurrence."""

from functools import partial
from itertools import accumulate

import torch
from torch.profiler import profile

from benchmarks.timing import race, store
from gridseq.nn import write_grid
from tests.helpers import recurrence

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


def main():
    found = []
    for shape in SHAPES:
        batch, length, rows, cols, dim = shape
        torch.manual_seed(0)
        actions = torch.randn(batch, length, 3).softmax(-1).requires_grad_()
        given = (
            actions,
            torch.randn(batch, length, dim, requires_grad=True),
            torch.randn(batch, rows, cols, dim),
        )
        ours, theirs = (partial(both_ways, write, *given) for write in (write_grid, recurrence))
        torch.testing.assert_close(ours(), theirs(), atol=1e-3, rtol=1e-3)
        seconds = race({"ours": ours, "theirs": theirs}, rounds=5)
        found.append(
            {
                "batch, tokens, rows, cols, dim": ", ".join(map(str, shape)),
                "gridseq, ms": 1e3 * seconds["ours"],
                "recurrence, ms": 1e3 * seconds["theirs"],
                "times faster": seconds["theirs"] / seconds["ours"],
                "times less memory": peak_bytes(theirs) / peak_bytes(ours),
            }
        )
    store("write_grid", found)
