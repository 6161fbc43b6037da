"""A GRU's gates at token t, and their adjoint. `gru.py` states the shapes."""

import numpy as np

from gridseq.core.jit import inner, outer
from gridseq.nn.scan_numba import TINY

Array = np.ndarray
RESET, KEEP, PROPOSAL = range(3)


@inner
def _sigmoid(x: float) -> float:
    """Within 1e-8. Unlike a call of exp, this can use vector instructions."""
    y = min(max(-x, -20.0), 20.0) / 64
    power = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y / 720)))))
    for _ in range(6):
        power *= power
    return 1 / (1 + power)


@inner
def _parts(x: Array) -> tuple[Array, Array, Array, Array]:
    """Unpacking the array itself would hide from Numba that its rows are contiguous."""
    return x[RESET], x[KEEP], x[PROPOSAL], x[-1]


@outer
def step(t: int, given: Array, own: Array, bias: Array, gates: Array, states: Array) -> None:
    """Fill gates[t] and states[t + 1]. `own` (B, 3 H) is states[t] times the weights."""
    width = states.shape[2]
    for b in range(len(own)):
        inward, mine, out = given[t, b], own[b], gates[t, b].reshape(-1)
        for j in range(2 * width):
            out[j] = _sigmoid(inward[j] + mine[j] + bias[j])
        reset, keep, proposal, last = _parts(gates[t, b])
        inward, mine, shift = inward[2 * width :], mine[2 * width :], bias[2 * width :]
        for j in range(width):
            last[j] = mine[j] + shift[j]
        for j in range(width):
            proposal[j] = 2 * _sigmoid(2 * (inward[j] + reset[j] * last[j])) - 1
        before, after = states[t, b], states[t + 1, b]
        for j in range(width):
            after[j] = proposal[j] + keep[j] * (before[j] - proposal[j])


@outer
def step_back(
    t: int, gates: Array, states: Array, d_out: Array, d_state: Array, d_given: Array, d_own: Array
) -> None:
    """Fill d_given[t] and d_own[t], (B, 3, H) each.

    `d_state` (B, H) comes as what later tokens owe to states[t + 1], and leaves as what is passed
    straight back to states[t].
    """
    width = states.shape[2]
    for b in range(len(d_state)):
        reset, keep, proposal, last = _parts(gates[t, b])
        d_reset, d_keep, d_proposal, _ = _parts(d_given[t, b])
        owed, direct, after = d_state[b], d_out[t, b], states[t + 1, b]
        for j in range(width):
            total = owed[j] + direct[j]
            owed[j] = total if abs(total) > TINY else 0
        for j in range(width):
            d_proposal[j] = owed[j] * (1 - keep[j]) * (1 - proposal[j] * proposal[j])
        for j in range(width):
            d_keep[j] = owed[j] * (1 - keep[j]) * (after[j] - proposal[j])
        for j in range(width):
            d_reset[j] = d_proposal[j] * last[j] * reset[j] * (1 - reset[j])
        mine = d_own[t, b]
        for j in range(width):
            mine[RESET, j], mine[KEEP, j] = d_reset[j], d_keep[j]
        for j in range(width):
            mine[PROPOSAL, j] = d_proposal[j] * reset[j]
        for j in range(width):
            owed[j] *= keep[j]
