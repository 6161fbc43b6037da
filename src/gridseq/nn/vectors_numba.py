"""Small dense products for kernels. At these sizes, a call to BLAS costs more than the product."""

import numpy as np

from gridseq.core.jit import inner


@inner
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inner
def add_scaled(scale: float, x: np.ndarray, out: np.ndarray) -> None:
    """out += scale * x"""
    for i in range(len(x)):
        out[i] += scale * x[i]


@inner
def dot(x: np.ndarray, y: np.ndarray) -> float:
    total = x.dtype.type(0)
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


@inner
def add_rows(x: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    """out += x @ matrix, four rows at a time."""
    whole = len(x) // 4 * 4
    for i in range(0, whole, 4):
        a, b, c, d = x[i], x[i + 1], x[i + 2], x[i + 3]
        p, q, r, s = matrix[i], matrix[i + 1], matrix[i + 2], matrix[i + 3]
        for j in range(len(out)):
            out[j] += a * p[j] + b * q[j] + c * r[j] + d * s[j]
    for i in range(whole, len(x)):
        add_scaled(x[i], matrix[i], out)


@inner
def add_dots(matrix: np.ndarray, x: np.ndarray, out: np.ndarray) -> None:
    """out += matrix @ x, four rows at a time."""
    whole = len(out) // 4 * 4
    for i in range(0, whole, 4):
        a, b, c, d = out[i], out[i + 1], out[i + 2], out[i + 3]
        p, q, r, s = matrix[i], matrix[i + 1], matrix[i + 2], matrix[i + 3]
        for j in range(len(x)):
            a += p[j] * x[j]
            b += q[j] * x[j]
            c += r[j] * x[j]
            d += s[j] * x[j]
        out[i], out[i + 1], out[i + 2], out[i + 3] = a, b, c, d
    for i in range(whole, len(out)):
        out[i] += dot(matrix[i], x)


@inner
def add_outer(x: np.ndarray, y: np.ndarray, out: np.ndarray) -> None:
    """out += the outer product of x and y."""
    for i in range(len(x)):
        add_scaled(x[i], y, out[i])
