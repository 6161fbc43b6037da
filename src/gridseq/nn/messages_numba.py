"""The training loops of message passing, and their adjoint. `messages.py` states the model.

The N nodes and then the A arcs lie along one axis of M items, and LANES divides N and A. `links`
(3, A) names the other items that each arc sees: its reverse, its sender and its receiver. The
adjoint makes the hidden layers again, which is quicker than fetching them from memory.
"""

from typing import Any

import numpy as np

from gridseq.core.jit import bare_outer, bare_part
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
from gridseq.nn.lanes import LANES, Lanes, get, put, splat, where_positive

EPSILON = 1e-5
RECEIVER = 2


def make_room(inward: Array, outward: Array) -> tuple[Array, ...]:
    """Blocks for a pair of layers: what is seen, the hidden layer, the output and its gradient."""
    return blocks(inward.shape[1], len(inward), len(outward), len(outward))


@bare_part
def _gather(states: Array, links: Array, nodes: int, start: int, seen: Array) -> None:
    """seen (4 W, LANES): what the arcs from `start` see of the states (W, M)."""
    width = len(states)
    load(states, nodes + start, seen[:width])
    for link in range(len(links)):
        items = links[link, start:]
        for w in range(width):
            row, out = states[w], seen[(link + 1) * width + w]
            for i in range(LANES):
                out[i] = row[items[i]]


@bare_part
def _scatter(d_seen: Array, links: Array, nodes: int, start: int, d_states: Array) -> None:
    width = len(d_states)
    add_to(d_seen[:width], nodes + start, d_states)
    for link in range(len(links)):
        items = links[link, start:]
        for w in range(width):
            row, given = d_states[w], d_seen[(link + 1) * width + w]
            for i in range(LANES):
                row[items[i]] += given[i]


@bare_part
def _think(layers: Any, biases: Array, first: int, width: int, room: Any) -> Lanes:
    """From what the items from `first` see, their new states and then any messages.

    Returns the factors that normalised the states.
    """
    (inward, outward), (seen, hidden, out, _) = layers, room
    for h in range(len(hidden)):
        total = weigh(inward[h], seen, get(biases, h, first))
        put(where_positive(total, total), hidden, h)
    for j in range(len(out)):
        put(weigh(outward[j], hidden, get(seen, j) if j < width else splat(0)), out, j)
    return normalise(out[:width], EPSILON)


@bare_part
def _think_back(
    layers: Any, biases: Array, first: int, width: int, room: Any, d_layers: Any, d_biases: Array
) -> None:
    """Replace what is seen by its gradient."""
    (inward, outward), (seen, hidden, out, d_out) = layers, room
    factors = _think(layers, biases, first, width, (seen, hidden, out[:width], d_out))
    normalise_back(out[:width], factors, d_out)
    add_gradient(d_out, hidden, d_layers[1])
    for h in range(len(hidden)):
        d_hidden = where_positive(get(hidden, h), weigh(outward[:, h], d_out, splat(0)))
        add(d_hidden, d_biases, h, first)
        put(d_hidden, hidden, h)
    add_gradient(hidden, seen, d_layers[0])
    for k in range(len(seen)):
        put(weigh(inward[:, k], hidden, get(d_out, k) if k < width else splat(0)), seen, k)


@bare_part
def _deliver(out: Array, receivers: Array, start: int, heard: Array, winners: Array) -> None:
    """Pass on the states and messages (2 W, LANES) of the arcs from `start`."""
    width, into = len(winners), receivers[start:]
    for w in range(width):
        messages, largest, won = out[width + w], heard[width + w], winners[w]
        for i in range(LANES):
            node = into[i]
            wins = (won[node] < 0) | (messages[i] > largest[node])
            largest[node] = messages[i] if wins else largest[node]
            won[node] = start + i if wins else won[node]
    for w in range(len(heard) - 2 * width):
        states, sums = out[w], heard[2 * width + w]
        for i in range(LANES):
            sums[into[i]] += np.float32(0.5) * states[i]


@bare_part
def _deliver_back(
    d_heard: Array, winners: Array, receivers: Array, start: int, d_out: Array
) -> None:
    width, into = len(winners), receivers[start:]
    for w in range(width):
        d_messages, d_largest, won = d_out[width + w], d_heard[width + w], winners[w]
        for i in range(LANES):
            d_messages[i] = d_largest[into[i]] * np.float32(won[into[i]] == start + i)
    for w in range(len(d_heard) - 2 * width):
        d_states, d_sums = d_out[w], d_heard[2 * width + w]
        for i in range(LANES):
            d_states[i] += np.float32(0.5) * d_sums[into[i]]


@bare_outer
def forward(links: Array, weights: Any, tape: Any, arc_room: Any, node_room: Any) -> None:
    """Run T loops.

    `weights` has the biases (H, M), then the arcs' two matrices, then the nodes'. `tape` has:
    - `states` (T + 1, W, M), which come as the noise on each loop's input, and gain that input;
    - `heard` (T, 2 W or 3 W, N), zeros that become the nodes' inputs;
    - `winners` (T, W, N), -1s that become the arc of each node's largest message.
    """
    biases, (states, heard, winners) = weights[0], tape
    width, nodes = states.shape[1], heard.shape[2]
    for t in range(len(heard)):
        seen, _, out, _ = arc_room
        for start in range(0, links.shape[1], LANES):
            _gather(states[t], links, nodes, start, seen)
            _think(weights[1:3], biases, nodes + start, width, arc_room)
            add_to(out[:width], nodes + start, states[t + 1])
            _deliver(out, links[RECEIVER], start, heard[t], winners[t])
        seen, _, out, _ = node_room
        for start in range(0, nodes, LANES):
            load(heard[t], start, seen)
            load(states[t], start, seen[:width])
            _think(weights[3:], biases, start, width, node_room)
            add_to(out, start, states[t + 1])


@bare_outer
def backward(
    links: Array, weights: Any, tape: Any, arc_room: Any, node_room: Any, fades: Array,
    d_tape: Any, gradients: Any,
) -> None:  # fmt: skip
    """`gradients` gain those of the `weights`, with the matrices' folded.

    `d_tape` has the gradient (T + 1, W, M) of the states, which gains what loop t passes back,
    times `fades` (T,); and room for that of one loop's `heard`.
    """
    biases, d_biases, (states, heard, winners) = weights[0], gradients[0], tape
    (d_states, d_heard), width, nodes = d_tape, states.shape[1], heard.shape[2]
    for t in range(len(heard) - 1, -1, -1):
        seen, _, _, d_out = node_room
        for start in range(0, nodes, LANES):
            load(heard[t], start, seen)
            load(states[t], start, seen[:width])
            load(d_states[t + 1], start, d_out)
            _think_back(weights[3:], biases, start, width, node_room, gradients[3:], d_biases)
            add_to(seen[:width], start, d_states[t])
            for row in range(width, len(seen)):
                put(get(seen, row), d_heard, row, start)
        seen, _, _, d_out = arc_room
        for start in range(0, links.shape[1], LANES):
            first = nodes + start
            _gather(states[t], links, nodes, start, seen)
            load(d_states[t + 1], first, d_out[:width])
            _deliver_back(d_heard, winners[t], links[RECEIVER], start, d_out)
            _think_back(weights[1:3], biases, first, width, arc_room, gradients[1:3], d_biases)
            _scatter(seen, links, nodes, start, d_states[t])
        for w in range(width):
            for start in range(0, states.shape[2], LANES):
                put(fades[t] * get(d_states[t], w, start), d_states[t], w, start)
