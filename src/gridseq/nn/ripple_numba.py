"""A ripple array that writes its own answer, one cell at a time."""

import numpy as np

from gridseq.core.jit import inner, outer
from gridseq.nn.ripple import CONTEXT, MARGIN, OFFSETS
from gridseq.nn.vectors_numba import add_rows, add_scaled, copy, dot

Array = np.ndarray
Arrays = tuple[Array, ...]


@inner
def _token(ids: Array, place: int) -> int:
    return ids[place] if 0 <= place < len(ids) else 0


@inner
def _linear(x: Array, matrix: Array, bias: Array, out: Array) -> None:
    copy(bias, out)
    add_rows(x, matrix, out)


@inner
def _add_gated(x: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] += max(x[i], 0) * x[len(out) + i]


@inner
def _normalise(x: Array, out: Array) -> None:
    scale = 1 / np.sqrt(dot(x, x) / len(x) + 1e-6)
    for i in range(len(x)):
        out[i] = scale * x[i]


@outer
def write(
    tables: Arrays, layers: Arrays, source: Array, operand: Array, widths: Array, stop: int
) -> Array:
    """The logits (T, V) of one answer, which ends with `stop` or with the rows of `widths`.

    `layers` has the matrix (in, out) and the bias of `hear`, `think`, `fill` and the head.
    """
    under, beside, written, last, offset = tables
    hear, hear_bias, think, think_bias, fill, fill_bias, head, head_bias = layers
    register, places = len(head), MARGIN + widths.max() + len(widths)
    heard, wide = np.zeros(len(hear), hear.dtype), np.zeros_like(hear_bias)
    x, filled = np.zeros(len(think), hear.dtype), np.zeros_like(fill_bias)
    shown, handed_down, carry = heard[:CONTEXT], heard[CONTEXT:-register], heard[-register:]
    held = np.zeros((places, register), hear.dtype)  # one under each token of the input
    tokens, logits = np.zeros(places, np.int64), np.zeros((len(widths), len(head_bias)), hear.dtype)
    for t in range(len(widths)):
        carry[:] = 0
        for a in range(widths[t] - 1, -MARGIN - 1, -1):
            copy(offset[min(max(a - t + 1, 0), OFFSETS - 1)], shown)
            add_scaled(1, under[_token(source, t + a)], shown)
            add_scaled(1, beside[_token(operand, a)], shown)
            add_scaled(1, last[_token(tokens, t - 1)], shown)
            add_scaled(a < t, written[_token(tokens, a)], shown)
            copy(held[MARGIN + t + a], handed_down)
            x[:] = 0
            _linear(heard, hear, hear_bias, wide)
            _add_gated(wide, x)
            _linear(x, think, think_bias, wide)
            _add_gated(wide, x)
            _linear(x, fill, fill_bias, filled)
            _normalise(filled[:register], held[MARGIN + t + a])
            _normalise(filled[register:], carry)
        _linear(carry, head, head_bias, logits[t])
        tokens[t] = logits[t].argmax()
        if tokens[t] == stop:
            return logits[: t + 1]
    return logits
