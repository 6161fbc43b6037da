"""A head that moves over a sequence: a hidden Markov model over (place, state).

At each place that it comes to, the head copies the symbol there, *replaces* it with a written
piece, or *inserts* a piece before copying it.

It starts at place 0 in state 0. After each emission it either *goes on* to the next place in
the same state, or leaves the state. Then all states compete to follow. Each searches for the first
place that its test *accepts*: under the head, to its right or left, or from either end. A state
that finds none drops out, which is how conditions are expressed. Choosing state 0 ends the answer.

The forward algorithm (Rabiner, 1989) sums over all paths, so no alignment need be given.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from gridseq.nn import read_head_numba as kernels
from gridseq.nn.devices import arrays


class Controls(NamedTuple):
    """What steers the head over B inputs of up to N places, with K states."""

    lengths: Tensor
    """(B,): the places in each input."""
    accept: Tensor
    """(B, N, K): the chance that a search stops at a place. It is 0 in padding and for state 0."""
    go: Tensor
    """(B, N, K): the chance of going on from a place. It is 0 at an input's last."""
    follows: Tensor
    """(K, K): the weight with which the column's state competes to follow the row's."""
    moves: Tensor
    """(B, 5, K): each state's weights for stay, right, left, from the start and from the end."""


class Emissions(NamedTuple):
    """What the head gives at a place, with C cases, T tables, P pieces and E entries."""

    copies: Tensor
    """(B, N, C): the symbol that a copy of each place gives, in each case."""
    pads: Tensor
    """(B, N, C): how many zeros that copy puts in front."""
    zero: Tensor
    """(): the symbol that is zero."""
    keys: Tensor
    """(B, N, T): what each place is looked up by, in each table."""
    entry_at: Tensor
    """(keys, P): the number of the entry for a key and a piece, or 0."""
    replace: Tensor
    """(B, N, K): the chance of writing in place of copying."""
    insert: Tensor
    """(B, N, K): otherwise, the chance of writing before copying."""
    cases: Tensor
    """(C, K): each state's chances of copying in each case."""
    tables: Tensor
    """(T, K): its chances of taking a piece from each table."""
    own: Tensor
    """(P, K): its chances of writing each piece without a table."""
    entries: Tensor
    """(E,): the chance of each entry's piece, given its key."""


class Path(NamedTuple):
    """The head's steps, (B, L) each. The first step in state 0 is the end."""

    places: Tensor
    states: Tensor
    state_chances: Tensor
    place_chances: Tensor


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, ids: Tensor) -> Tensor:
        (ctx.ids,), ctx.shape = arrays(ids.flatten(0, -2), dtype=np.int16), weights.shape
        out = np.zeros((*ids.shape[:-1], weights.shape[1]), np.float32)
        kernels.sum_rows(*arrays(weights, dtype=np.float32), ctx.ids, out.reshape(len(ctx.ids), -1))
        return torch.from_numpy(out).to(weights)

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor, None]:
        d_weights = np.zeros(ctx.shape, np.float32)
        kernels.spread_sums(d_weights, ctx.ids, *arrays(d_out.flatten(0, -2), dtype=np.float32))
        return torch.from_numpy(d_weights).to(d_out), None


def sum_rows(weights: Tensor, ids: Tensor) -> Tensor:
    """weights (F, D), ids (..., S) padded at the end with 0 -> the sums of those rows (..., D)."""
    return _SumRows.apply(weights, ids)


class _ForwardBackward(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, given: tuple[Tensor, ...], zero: int, toll: float, *weights: Tensor
    ) -> Tensor:
        lengths, answers, arcs, copies, pads, keys, entry_at = arrays(*given, dtype=np.int64)
        tests, moves, *shared = exact = arrays(*weights, dtype=np.float64)
        d_tests, d_moves, *d_shared = gradients = [np.zeros_like(x) for x in exact]
        sizes = lengths, (answers > 0).sum(1), (arcs[:, :, 1] > 0).sum(1)
        room = np.empty(kernels.LAYERS * (answers.shape[1] + 1) * tests.shape[2])
        total = 0.0
        for b, (n, symbols, count) in enumerate(zip(*sizes, strict=True)):
            example = answers[b, :symbols], arcs[b, :count], copies[b, :n], pads[b], keys[b]
            total += kernels.forward_backward(
                (*example, entry_at), zero, math.exp(-toll),
                (tests[b], moves[b], *shared), (d_tests[b], d_moves[b], *d_shared), room,
            )  # fmt: skip
        ctx.gradients, ctx.like = gradients, weights[0]
        return weights[0].new_tensor(total)

    @staticmethod
    def backward(ctx: Any, d_total: Tensor) -> tuple[Tensor | None, ...]:
        scaled = (torch.from_numpy(x * float(d_total)).to(ctx.like) for x in ctx.gradients)
        return None, None, None, *scaled


def log_likelihood(
    controls: Controls, emissions: Emissions, answers: Tensor, arcs: Tensor, toll: float = 0.0
) -> Tensor:
    """The sum of the log-probabilities of answers (B, L), which are padded with 0.

    An arc is a stretch of an answer that is a piece. arcs (B, A, 3) holds their starts, ends and
    pieces, in order of the ends and padded with 0. The time is of the order of B A N K.
    Each search that leaves the head's place costs `toll` nats.
    """
    lengths, accept, go, follows, moves = controls
    copies, pads, zero, keys, entry_at, replace, insert, *choices = emissions
    tests = torch.stack([accept, go, replace, insert], 1).flatten(2)
    given = lengths, answers, arcs, copies, pads, keys, entry_at
    return _ForwardBackward.apply(given, int(zero), toll, tests, moves, follows, *choices)


def walk(controls: Controls, limits: Tensor) -> Path:
    """The path of likeliest actions. An input's path is cut off after `limits` (B,) steps."""
    shape = len(limits), int(limits.max())
    places, states = np.zeros(shape, np.int64), np.full(shape, -1)
    chances = np.ones((*shape, 2), np.float32)
    lengths, *weights = controls
    kernels.walk(
        *arrays(lengths, limits, dtype=np.int64), *arrays(*weights, dtype=np.float32),
        places, states, chances,
    )  # fmt: skip
    longest = int((states >= 0).sum(1).max())
    parts = places, states, chances[..., 0], chances[..., 1]
    return Path(*(torch.from_numpy(x[:, :longest]).to(limits.device) for x in parts))
