"""Layers on a block of items, (features, items), that is small enough to stay in the cache.

Loops run along the items, and so use vector instructions however few the features are.
"""

import numpy as np

from gridseq.core.jit import part

Array = np.ndarray

ONE_THREAD = 500_000
"""BLAS keeps a product with fewer multiplications on one thread."""


@part
def block(rows: int, items: int) -> Array:
    return np.empty((rows, items), np.float32)


@part
def load(source: Array, start: int, out: Array) -> None:
    """out (D, n) = source[:, start : start + n]"""
    for d in range(len(out)):
        row, mine = source[d, start:], out[d]
        for i in range(len(mine)):
            mine[i] = row[i]


@part
def add_from(source: Array, start: int, out: Array) -> None:
    """out (D, n) += source[:, start : start + n]"""
    for d in range(len(out)):
        row, mine = source[d, start:], out[d]
        for i in range(len(mine)):
            mine[i] += row[i]


@part
def add_to(x: Array, start: int, target: Array) -> None:
    """target[:, start : start + n] += x (D, n)"""
    for d in range(len(x)):
        row, mine = target[d, start:], x[d]
        for i in range(len(mine)):
            row[i] += mine[i]


@part
def linear(weight: Array, x: Array) -> Array:
    return np.dot(weight, x)


@part
def linear_back(weight: Array, x: Array, d_out: Array, d_weight: Array) -> Array:
    """The gradient of x. `d_weight` gains its own."""
    add_to(np.dot(d_out, x.T), 0, d_weight)
    return np.dot(weight.T, d_out)


@part
def normalise(x: Array, epsilon: float) -> Array:
    """Give each item of x (D, n) a mean square of 1, in place. Returns the factors (n,)."""
    factors, share = _mean_products(x, x), np.float32(epsilon)
    for i in range(len(factors)):
        factors[i] = np.float32(1) / np.sqrt(factors[i] + share)
    for d in range(len(x)):
        for i in range(len(factors)):
            x[d, i] *= factors[i]
    return factors


@part
def normalise_back(y: Array, factors: Array, d: Array) -> None:
    """Turn the gradient d (D, n) of the normalised y into that of what it was made from."""
    along = _mean_products(y, d)
    for k in range(len(y)):
        for i in range(len(factors)):
            d[k, i] = factors[i] * (d[k, i] - y[k, i] * along[i])


@part
def _mean_products(x: Array, y: Array) -> Array:
    means, share = np.zeros(x.shape[1], np.float32), np.float32(1 / len(x))
    for d in range(len(x)):
        for i in range(len(means)):
            means[i] += share * x[d, i] * y[d, i]
    return means
