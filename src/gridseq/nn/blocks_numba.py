"""Layers on a *block*: a matrix (features, LANES) with a column for each item.

The kernels allocate nothing. They are given their blocks, and *folded* matrices for the weights'
gradients, in which each weight has FOLDED partial sums.
"""

import numpy as np
import torch
from torch import Tensor

from gridseq.core.jit import bare_inner
from gridseq.nn.lanes import FOLDED, LANES, Lanes, add_folded, get, put, splat, sqrt

Array = np.ndarray


def blocks(*features: int) -> tuple[Array, ...]:
    """torch starts its memory on a cache line, and NumPy does not."""
    return tuple(torch.empty(rows, LANES, dtype=torch.float32).numpy() for rows in features)


def folded(*weights: Array) -> tuple[Array, ...]:
    shapes = ((len(x), x.shape[1] * FOLDED) for x in weights)
    return tuple(torch.zeros(shape, dtype=torch.float32).numpy() for shape in shapes)


def unfolded(gradient: Array) -> Tensor:
    return torch.from_numpy(gradient).view(len(gradient), -1, FOLDED).sum(2)


@bare_inner
def load(source: Array, start: int, out: Array) -> None:
    """out = source[:, start : start + LANES], as far as `out` has rows."""
    for row in range(len(out)):
        put(get(source, row, start), out, row)


@bare_inner
def add(lanes: Lanes, target: Array, row: int, start: int) -> None:
    put(get(target, row, start) + lanes, target, row, start)


@bare_inner
def add_to(x: Array, start: int, target: Array) -> None:
    """target[:, start : start + LANES] += x"""
    for row in range(len(x)):
        add(get(x, row), target, row, start)


@bare_inner
def weigh(weights: Array, x: Array, total: Lanes) -> Lanes:
    """total + weights @ x, for one row of weights."""
    for row in range(len(weights)):
        total += weights[row] * get(x, row)
    return total


@bare_inner
def add_gradient(d_out: Array, x: Array, d_weight: Array) -> None:
    """The folded `d_weight` gains d_out @ x.T"""
    for j in range(len(d_out)):
        d = get(d_out, j)
        for k in range(len(x)):
            add_folded(d * get(x, k), d_weight, j, k * FOLDED)


@bare_inner
def normalise(x: Array, epsilon: float) -> Lanes:
    """Give each item a mean square of 1, in place. Returns the factors."""
    factors = 1 / sqrt(_mean_product(x, x) + epsilon)
    for row in range(len(x)):
        put(get(x, row) * factors, x, row)
    return factors


@bare_inner
def normalise_back(y: Array, factors: Lanes, d: Array) -> None:
    """Turn the gradient d of the normalised y into that of what it was made from."""
    along = _mean_product(y, d)
    for row in range(len(y)):
        put(factors * (get(d, row) - get(y, row) * along), d, row)


@bare_inner
def _mean_product(x: Array, y: Array) -> Lanes:
    total = splat(0)
    for row in range(len(x)):
        total += get(x, row) * get(y, row)
    return total * (1 / len(x))
