"""The systolic array's run in training, and its adjoint. `systolic.py` states the model.

An *item* is a cell of one example: cell c of example b is item c B + b. Step t has (W - t) B items.
The steps lie one after another along the last axis of `held` and `jitter`, behind a step of zeros
with W + 1 cells. The adjoint makes the hidden layers again.
"""

from typing import Any

import numpy as np

from gridseq.core.jit import outer, part
from gridseq.nn.blocks_numba import (
    Array,
    add_from,
    add_to,
    block,
    linear,
    linear_back,
    load,
    normalise,
    normalise_back,
)

EPSILON = 1e-6
RECALL, DRAFT, HEAR, THINK, FILL = range(5)


@part
def _affine(layer: int, weights: Any, x: Array) -> Array:
    out, bias = linear(weights[0][layer], x), weights[1][layer]
    for d in range(len(out)):
        row, shift = out[d], bias[d]
        for i in range(len(row)):
            row[i] += shift
    return out


@part
def _affine_back(layer: int, weights: Any, x: Array, d_out: Array, gradients: Any) -> Array:
    for d in range(len(d_out)):
        row, total = d_out[d], np.float32(0)
        for i in range(len(row)):
            total += row[i]
        gradients[1][layer][d] += total
    return linear_back(weights[0][layer], x, d_out, gradients[0][layer])


@part
def _gate(x: Array) -> Array:
    half, out = len(x) // 2, block(len(x) // 2, x.shape[1])
    gates, values, flat = x[:half].reshape(-1), x[half:].reshape(-1), out.reshape(-1)
    for i in range(len(flat)):
        flat[i] = max(gates[i], np.float32(0)) * values[i]
    return out


@part
def _gate_back(x: Array, d_out: Array) -> Array:
    """Overwrites x with its gradient."""
    gates, values = x[: len(d_out)].reshape(-1), x[len(d_out) :].reshape(-1)
    flat = d_out.reshape(-1)
    for i in range(len(flat)):
        gate, value = gates[i], values[i]
        gates[i] = flat[i] * value * np.float32(gate > 0)
        values[i] = flat[i] * max(gate, np.float32(0))
    return x


@part
def _draft(given: Any, weights: Any, shown: Array, start: int, before: int, count: int) -> Any:
    """The first half of a step, for `count` items from `start`. The last step began at `before`."""
    own, held = given[0], given[2]
    register, half = len(held) // 2, len(own) // 2
    kept = block(register, count)
    load(held[register:], before + start, kept)
    met = linear(weights[0][RECALL], kept)
    for d in range(half):
        own_add, own_times, row = own[d, start:], own[half + d, start:], met[d]
        add, times = shown[d], shown[half + d]
        for i in range(count):
            row[i] += own_add[i] + add[i] + own_times[i] * times[i]
    gated = _gate(met)
    draft = _affine(DRAFT, weights, gated)
    return kept, met, gated, draft, normalise(draft, EPSILON)


@part
def _fill(given: Any, weights: Any, draft: Array, passed_at: int, now: int) -> Any:
    """The second half, for items that stand at `now`, and are passed what stands at `passed_at`."""
    held, jitter, register = given[2], given[3], len(draft) // 2
    heard = block(3 * register, draft.shape[1])
    load(jitter, now, heard[: 2 * register])
    add_to(draft, 0, heard)
    load(held, passed_at, heard[2 * register :])
    raw = _affine(HEAR, weights, heard)
    x = _gate(raw)
    thought = _affine(THINK, weights, x)
    y = _gate(thought)
    add_to(x, 0, y)
    new = _affine(FILL, weights, y)
    factors = normalise(new[:register], EPSILON), normalise(new[register:], EPSILON)
    return heard, raw, x, thought, y, new, factors


@part
def _tile(column: Array, size: int) -> Array:
    """(D, B) -> (D, size), repeated."""
    tiled = np.zeros((len(column), size), np.float32)
    for start in range(0, size, column.shape[1]):
        add_to(column, start, tiled)
    return tiled


@outer
def forward(given: Any, weights: Any, size: int, out: Array) -> None:
    """Fill `out` (W, register, B), on blocks of `size` items, which is a multiple of B.

    `given` has `own` (4 H, W B); `shown` (W, 4 H, B); `held` (2 register, .), which comes as the
    noise on the registers and gains them; and `jitter` (2 register, .), the noise on the drafts.
    `weights` has the five layers' matrices, and their biases.
    """
    steps, _, batch = out.shape
    before, now = 0, (steps + 1) * batch
    for t in range(steps):
        items, shown = (steps - t) * batch, _tile(given[1][t], size)
        for start in range(0, items, size):
            draft = _draft(given, weights, shown, start, before, min(size, items - start))[3]
            new = _fill(given, weights, draft, before + batch + start, now + start)[5]
            add_to(new, now + start, given[2])
            if start == 0:
                load(new, 0, out[t])
        before, now = now, now + items


@part
def _fill_back(made: Any, weights: Any, d_new: Array, gradients: Any) -> Array:
    """The gradient of what `_fill` heard: the draft, then what was passed."""
    (heard, raw, x, thought, y, new, factors), register = made, len(d_new) // 2
    normalise_back(new[:register], factors[0], d_new[:register])
    normalise_back(new[register:], factors[1], d_new[register:])
    d_y = _affine_back(FILL, weights, y, d_new, gradients)
    d_x = _affine_back(THINK, weights, x, _gate_back(thought, d_y), gradients)
    add_to(d_y, 0, d_x)
    return _affine_back(HEAR, weights, heard, _gate_back(raw, d_x), gradients)


@part
def _meet_back(
    own: Array, shown: Array, start: int, d_met: Array, d_own: Array, d_shown: Array
) -> None:
    half = len(d_met)
    add_to(d_met, start, d_own)
    add_to(d_met, 0, d_shown)
    for d in range(half):
        row, own_times, times = d_met[d], own[half + d, start:], shown[half + d]
        d_own_times, d_times = d_own[half + d, start:], d_shown[half + d]
        for i in range(len(row)):
            d_own_times[i] += row[i] * times[i]
        for i in range(len(row)):
            d_times[i] += row[i] * own_times[i]


@outer
def backward(
    given: Any, weights: Any, size: int, d_out: Array, d_own: Array, d_shown: Array, gradients: Any
) -> None:
    """The last three arguments gain the gradients of `own`, `shown` and `weights`."""
    (steps, register, batch), now = d_out.shape, given[2].shape[1]
    d_held = np.zeros((2 * register, batch), np.float32)
    for t in range(steps - 1, -1, -1):
        items, shown = (steps - t) * batch, _tile(given[1][t], size)
        now -= items
        before, d_tiled = now - items - batch, np.zeros_like(shown)
        d_before = np.zeros((2 * register, items + batch), np.float32)
        add_to(d_out[t], 0, d_held)
        for start in range(0, items, size):
            count = min(size, items - start)
            kept, met, gated, draft, factors = _draft(given, weights, shown, start, before, count)
            made = _fill(given, weights, draft, before + batch + start, now + start)
            d_new = block(2 * register, count)
            load(d_held, start, d_new)
            d_heard = _fill_back(made, weights, d_new, gradients)
            add_to(d_heard[2 * register :], batch + start, d_before)
            d_draft = d_heard[: 2 * register]
            normalise_back(draft, factors, d_draft)
            d_met = _gate_back(met, _affine_back(DRAFT, weights, gated, d_draft, gradients))
            d_kept = linear_back(weights[0][RECALL], kept, d_met, gradients[0][RECALL])
            add_to(d_kept, start, d_before[register:])
            _meet_back(given[0], shown, start, d_met, d_own, d_tiled)
        for start in range(0, size, batch):
            add_from(d_tiled, start, d_shown[t])
        d_held = d_before
