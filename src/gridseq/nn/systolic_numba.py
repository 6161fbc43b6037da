"""The systolic array's run in training, and its adjoint. `systolic.py` states the model.

An *item* is a cell of one example. Examples go in groups of FOLDED, with SPARE cells behind their
W real ones: cell c of a group's example b is its item c FOLDED + b. The adjoint makes the hidden
layers again.
"""

from typing import Any, NamedTuple

from gridseq.core.jit import bare_inner, bare_outer, bare_part
from gridseq.nn.blocks_numba import (
    Array,
    add,
    add_gradient,
    add_to,
    blocks,
    load,
    normalise,
    normalise_back,
    weigh,
)
from gridseq.nn.lanes import (
    FOLDED,
    LANES,
    Lanes,
    add_folded,
    get,
    get_repeated,
    put,
    splat,
    where_positive,
)

EPSILON = 1e-6
SPARE = LANES // FOLDED
RECALL, DRAFT, HEAR, THINK, FILL = range(5)


class Room(NamedTuple):
    """The blocks of one step, in order. The adjoint replaces most by their gradients."""

    kept: Array
    met: Array
    gated: Array
    draft: Array
    heard: Array
    raw: Array
    x: Array
    thought: Array
    y: Array
    new: Array
    d_new: Array


def make_room(register: int, hidden: int) -> Room:
    r, h = register, hidden
    return Room(*blocks(r, 2 * h, h, 2 * r, 3 * r, 2 * h, h, 2 * h, h, 2 * r, 2 * r))


@bare_part
def _affine(layer: int, weights: Any, x: Array, out: Array) -> None:
    matrix, bias = weights[0][layer], weights[1][layer]
    for j in range(len(out)):
        put(weigh(matrix[j], x, splat(bias[j, 0])), out, j)


@bare_part
def _affine_back(layer: int, weights: Any, x: Array, d_out: Array, gradients: Any) -> None:
    """Replace x by its gradient."""
    matrix, d_bias = weights[0][layer], gradients[1][layer]
    add_gradient(d_out, x, gradients[0][layer])
    for j in range(len(d_out)):
        add_folded(get(d_out, j), d_bias, j)
    for k in range(len(x)):
        put(weigh(matrix[:, k], d_out, splat(0)), x, k)


@bare_inner
def _gate(x: Array, out: Array) -> None:
    for h in range(len(out)):
        put(where_positive(get(x, h), get(x, h) * get(x, len(out) + h)), out, h)


@bare_inner
def _gate_back(x: Array, d_out: Array) -> None:
    """Replace x by its gradient."""
    for h in range(len(d_out)):
        gate, value = get(x, h), get(x, len(d_out) + h)
        d = where_positive(gate, get(d_out, h))
        put(d * value, x, h)
        put(d * gate, x, len(d_out) + h)


@bare_part
def _step(
    given: Any, weights: Any, t: int, first: int, start: int, room: Room
) -> tuple[Lanes, Lanes, Lanes]:
    """Step t for the items from `start`, of the group at `first`. Returns normalising factors."""
    (own, shown, held, jitter), r = given, room
    register, half, column = len(r.kept), len(r.met), first + t * FOLDED
    load(held[t, register:], start, r.kept)
    for d in range(half):
        product = get(own, half + d, start) * get_repeated(shown, half + d, column)
        met = product + get(own, d, start) + get_repeated(shown, d, column)
        put(weigh(weights[0][RECALL][d], r.kept, met), r.met, d)
    _gate(r.met, r.gated)
    _affine(DRAFT, weights, r.gated, r.draft)
    of_draft = normalise(r.draft, EPSILON)
    load(jitter[t], start, r.heard[: 2 * register])
    add_to(r.draft, 0, r.heard)
    load(held[t], start + FOLDED, r.heard[2 * register :])
    _affine(HEAR, weights, r.heard, r.raw)
    _gate(r.raw, r.x)
    _affine(THINK, weights, r.x, r.thought)
    _gate(r.thought, r.y)
    add_to(r.x, 0, r.y)
    _affine(FILL, weights, r.y, r.new)
    return of_draft, normalise(r.new[:register], EPSILON), normalise(r.new[register:], EPSILON)


@bare_part
def _step_back(weights: Any, factors: Any, room: Room, gradients: Any) -> None:
    """From `d_new`, the gradients of `heard`, `met` and `kept`."""
    r, register = room, len(room.kept)
    normalise_back(r.new[:register], factors[1], r.d_new[:register])
    normalise_back(r.new[register:], factors[2], r.d_new[register:])
    _affine_back(FILL, weights, r.y, r.d_new, gradients)
    _gate_back(r.thought, r.y)
    _affine_back(THINK, weights, r.x, r.thought, gradients)
    add_to(r.y, 0, r.x)
    _gate_back(r.raw, r.x)
    _affine_back(HEAR, weights, r.heard, r.raw, gradients)
    normalise_back(r.draft, factors[0], r.heard)
    _affine_back(DRAFT, weights, r.gated, r.heard[: 2 * register], gradients)
    _gate_back(r.met, r.gated)
    _affine_back(RECALL, weights, r.kept, r.met, gradients)


@bare_inner
def _meet_back(given: Any, d_met: Array, start: int, column: int, d_given: Any) -> None:
    (own, shown), (d_own, d_shown), half = given[:2], d_given, len(d_met)
    for row in range(half):
        d = get(d_met, row)
        add(d, d_own, row, start)
        add(d * get_repeated(shown, half + row, column), d_own, half + row, start)
        add_folded(d, d_shown, row, column)
        add_folded(d * get(own, half + row, start), d_shown, half + row, column)


@bare_inner
def _copy_cell(source: Array, at: int, target: Array, to: int) -> None:
    for row in range(min(len(source), len(target))):
        for b in range(FOLDED):
            target[row, to + b] = source[row, at + b]


@bare_outer
def forward(given: Any, weights: Any, room: Room, out: Array) -> None:
    """Fill `out` (register, items), whose cell t is what cell 0 passes on after step t.

    `given` has `own` and `shown` (4 H, items); `held` (W + 1, 2 register, items), which comes as
    the noise on the registers and gains them; and `jitter`, the noise on the drafts. `weights` has
    the five layers' matrices, and their biases as columns.
    """
    held, steps = given[2], len(given[2]) - 1
    for first in range(0, out.shape[1], (steps + SPARE) * FOLDED):
        for t in range(steps):
            for start in range(first, first + (steps - t) * FOLDED, LANES):
                _step(given, weights, t, first, start, room)
                add_to(room.new, start, held[t + 1])
                if start == first:
                    _copy_cell(room.new, 0, out, first + t * FOLDED)


@bare_outer
def backward(
    given: Any, weights: Any, room: Room, d_out: Array, d_held: Array, d_given: Any, gradients: Any
) -> None:
    """`d_given` gains the gradients of `own` and `shown`, and `gradients` the weights', folded.

    `d_held` (2 register, items) comes as zeros. Blocks go last first, so one serves all steps.
    """
    steps, register = len(given[2]) - 1, len(d_out)
    for first in range(0, d_out.shape[1], (steps + SPARE) * FOLDED):
        for t in range(steps - 1, -1, -1):
            column, last = first + t * FOLDED, (steps - t - 1) // SPARE * LANES
            _copy_cell(d_out, column, d_held, first)
            for start in range(first + last, first - 1, -LANES):
                load(d_held, start, room.d_new)
                _step_back(weights, _step(given, weights, t, first, start, room), room, gradients)
                _meet_back(given, room.met, start, column, d_given)
                for row in range(register):
                    put(get(room.heard, 2 * register + row), d_held, row, start + FOLDED)
                    put(get(room.kept, row), d_held, register + row, start)
