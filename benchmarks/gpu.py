"""With CUDA: the two forms of the placement scan, and steps and answers beside one CPU core."""

from functools import partial

import torch

import gridseq
from benchmarks.steps import CPU, Stepper
from benchmarks.timing import race, store
from benchmarks.write_grid import SHAPES
from gridseq.nn.placement import scan_in_torch
from gridseq.nn.scan_triton import TritonScan
from tests.helpers import pairs

CUDA = torch.device("cuda")


def both_ways(scan, actions, probe):
    weights = scan(actions, *probe.shape[2:])
    (gradient,) = torch.autograd.grad(weights, actions, probe)
    return weights.sum().item(), gradient


def scan(batch, length, rows, cols, dim):
    actions = torch.randn(batch, length, 3, device=CUDA).softmax(-1).requires_grad_()
    probe = torch.randn(batch, length, rows, cols, device=CUDA)
    scans = {"triton": TritonScan.apply, "torch": scan_in_torch}
    runs = {name: partial(both_ways, each, actions, probe) for name, each in scans.items()}
    torch.testing.assert_close(runs["triton"](), runs["torch"](), atol=1e-3, rtol=1e-3)
    seconds = race(runs, rounds=3, warm=False)
    return {
        "batch, tokens, rows, cols": f"{batch}, {length}, {rows}, {cols}",
        "Triton, ms": 1e3 * seconds["triton"],
        "times faster": seconds["torch"] / seconds["triton"],
    }


def step(task, recipe, size=None, scale="cpu"):
    """With a size, the examples are a file's, as they are for a recipe that no task names."""
    source = pairs(task, size, 200) if size else task
    options = {"recipe": recipe, "scale": scale, "settings": {"validation": 10}}
    runs = {}
    for device in (CPU, CUDA):
        stepper = Stepper(source, device, **options)
        runs[device.type] = lambda stepper=stepper: stepper.step(stepper.draw())
    seconds = race(runs, rounds=3)
    return {
        "task": task,
        "recipe": recipe + " at paper scale" * (scale == "paper"),
        "parameters": f"{sum(p.numel() for p in stepper.network.parameters()):,}",
        "CPU, ms": 1e3 * seconds["cpu"],
        "GPU, ms": 1e3 * seconds["cuda"],
    }


def answers(task, size):
    inputs = [given for given, _ in pairs(task, size, 200)]
    models = {device: gridseq.load(f"builtin:{task}", device) for device in ("cpu", "cuda")}
    seconds = race({k: partial(m.predict, inputs, guess=True) for k, m in models.items()}, rounds=3)
    return {
        "model, size": f"{task}, {size}",
        "CPU, ms": 1e3 * seconds["cpu"],
        "GPU, ms": 1e3 * seconds["cuda"],
    }


ANSWERS = [
    ("addition", 100),
    ("multiplication", 20),
    ("program", 5),
    ("transpose", 30),
    ("independent-set", 16),
    ("sudoku", 30),
]
STEPS = [
    ("parity", "automaton", 30),
    ("reverse", "read-loops", 30),
    ("reverse", "stacks", 30),
    ("square-root", "ripple", 30),
    ("binary-multiplication", "s2g-systolic", 30),
    ("addition", "s2g-scan"),
    ("bfs", "messages", 16),
    ("maze", "messages", 9),
    ("running-sums", "sweeps", 10),
    ("transpose", "coordinates"),
    ("sudoku", "deduction"),
    ("paper-independent-set", "looped"),
    ("program", "looped"),
    ("add-or-sub", "transformer"),
    ("add-or-sub", "s2g-cnn"),
    ("add-or-sub", "s2g-cnn", None, "paper"),
    ("transpose", "paper-transformer", 20),
]

if __name__ == "__main__":
    store("gpu_scan", [scan(*shape) for shape in SHAPES[:5]])
    store("gpu_steps", [step(*case) for case in STEPS])
    store("gpu_answers", [answers(*case) for case in ANSWERS])
