"""The training loops of message passing, and their adjoint. `messages.py` states the model.

The N nodes and then the A arcs lie along one axis of M items. `links` (4, A) names the items that
each arc sees: itself, its reverse, its sender and its receiver. The adjoint makes the hidden layers
again, which is quicker than fetching them from memory.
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

EPSILON = 1e-5
RECEIVER = 3


@part
def _gather(states: Array, links: Array, start: int, count: int) -> Array:
    """What `count` arcs from `start` see of the states (W, M), as (4 W, count)."""
    seen = block(len(links) * len(states), count)
    for link in range(len(links)):
        items = links[link, start:]
        for w in range(len(states)):
            row, out = states[w], seen[link * len(states) + w]
            for i in range(count):
                out[i] = row[items[i]]
    return seen


@part
def _scatter(d_seen: Array, links: Array, start: int, d_states: Array) -> None:
    for link in range(len(links)):
        items = links[link, start:]
        for w in range(len(d_states)):
            row, given = d_states[w], d_seen[link * len(d_states) + w]
            for i in range(len(given)):
                row[items[i]] += given[i]


@part
def _think(seen: Array, inward: Array, outward: Array, biases: Array, first: int) -> Any:
    """The hidden layer and the output of the items from `first`."""
    hidden = linear(inward, seen)
    add_from(biases, first, hidden)
    flat = hidden.reshape(-1)
    for i in range(len(flat)):
        flat[i] = max(flat[i], np.float32(0))
    return hidden, linear(outward, hidden)


@part
def _renew(seen: Array, out: Array, width: int) -> Array:
    """Turn the changes that `out` begins with into new states. Returns the normalising factors."""
    add_from(seen, 0, out[:width])
    return normalise(out[:width], EPSILON)


@part
def _think_back(
    seen: Array, layers: Any, biases: Array, first: int, d_out: Array, width: int, d_layers: Any,
    d_biases: Array,
) -> Array:  # fmt: skip
    """The gradient of `seen`, from that of the new states and of any messages after them."""
    hidden, out = _think(seen, layers[0], layers[1], biases, first)
    factors = _renew(seen, out, width)
    normalise_back(out[:width], factors, d_out[:width])
    d_hidden = linear_back(layers[1], hidden, d_out, d_layers[1])
    flat, d_flat = hidden.reshape(-1), d_hidden.reshape(-1)
    for i in range(len(flat)):
        d_flat[i] *= np.float32(flat[i] > 0)
    add_to(d_hidden, first, d_biases)
    d_seen = linear_back(layers[0], seen, d_hidden, d_layers[0])
    add_to(d_out[:width], 0, d_seen)
    return d_seen


@outer
def forward(links: Array, size: int, weights: Any, tape: Any) -> None:
    """Run T loops, on blocks of `size` items.

    `weights` has the biases (H, M), then the arcs' two matrices, then the nodes'. `tape` has:
    - `states` (T + 1, W, M), which come as the noise on each loop's input, and gain that input;
    - `heard` (T, 2 W or 3 W, N), zeros that become the nodes' inputs;
    - `winners` (T, W, N), -1s that become the arc of each node's largest message.
    """
    (biases, arc_in, arc_out, node_in, node_out), (states, heard, winners) = weights, tape
    width, nodes, arcs = states.shape[1], heard.shape[2], links.shape[1]
    for t in range(len(heard)):
        for start in range(0, arcs, size):
            seen = _gather(states[t], links, start, min(size, arcs - start))
            out = _think(seen, arc_in, arc_out, biases, nodes + start)[1]
            _renew(seen, out, width)
            add_to(out[:width], nodes + start, states[t + 1])
            _deliver(out, links[RECEIVER], start, heard[t], winners[t])
        load(states[t], 0, heard[t, :width])
        for start in range(0, nodes, size):
            seen = block(heard.shape[1], min(size, nodes - start))
            load(heard[t], start, seen)
            out = _think(seen, node_in, node_out, biases, start)[1]
            _renew(seen, out, width)
            add_to(out, start, states[t + 1])


@part
def _deliver(out: Array, receivers: Array, start: int, heard: Array, winners: Array) -> None:
    """Pass on the states and messages (2 W, n) of the arcs from `start`."""
    width, into = len(winners), receivers[start:]
    for w in range(width):
        messages, largest, won = out[width + w], heard[width + w], winners[w]
        for i in range(len(messages)):
            node = into[i]
            wins = (won[node] < 0) | (messages[i] > largest[node])
            largest[node] = messages[i] if wins else largest[node]
            won[node] = start + i if wins else won[node]
    for w in range(len(heard) - 2 * width):
        states, sums = out[w], heard[2 * width + w]
        for i in range(len(states)):
            sums[into[i]] += np.float32(0.5) * states[i]


@part
def _deliver_back(
    d_heard: Array, winners: Array, receivers: Array, start: int, d_out: Array
) -> None:
    width, into = len(winners), receivers[start:]
    for w in range(width):
        d_messages, d_largest, won = d_out[width + w], d_heard[width + w], winners[w]
        for i in range(len(d_messages)):
            d_messages[i] = d_largest[into[i]] * np.float32(won[into[i]] == start + i)
    for w in range(len(d_heard) - 2 * width):
        d_states, d_sums = d_out[w], d_heard[2 * width + w]
        for i in range(len(d_states)):
            d_states[i] += np.float32(0.5) * d_sums[into[i]]


@outer
def backward(
    links: Array, size: int, weights: Any, tape: Any, fade: float, d_after: Array, gradients: Any
) -> Array:
    """The gradient (W, M) of the first states, from that of the last. `gradients` gain the rest."""
    biases, d_biases, (states, heard, winners) = weights[0], gradients[0], tape
    width, nodes, arcs = states.shape[1], heard.shape[2], links.shape[1]
    for t in range(len(heard) - 1, -1, -1):
        d_before, d_heard = np.zeros_like(d_after), np.zeros_like(heard[t])
        for start in range(0, nodes, size):
            count = min(size, nodes - start)
            seen, d_out = block(heard.shape[1], count), block(width, count)
            load(heard[t], start, seen)
            load(d_after, start, d_out)
            layers, d_layers = weights[3:], gradients[3:]
            d_seen = _think_back(seen, layers, biases, start, d_out, width, d_layers, d_biases)
            add_to(d_seen, start, d_heard)
        add_to(d_heard[:width], 0, d_before)
        for start in range(0, arcs, size):
            count, first = min(size, arcs - start), nodes + start
            seen, d_out = _gather(states[t], links, start, count), block(2 * width, count)
            load(d_after, first, d_out[:width])
            _deliver_back(d_heard, winners[t], links[RECEIVER], start, d_out)
            layers, d_layers = weights[1:3], gradients[1:3]
            d_seen = _think_back(seen, layers, biases, first, d_out, width, d_layers, d_biases)
            _scatter(d_seen, links, start, d_before)
        d_after, flat = d_before, d_before.reshape(-1)
        for i in range(len(flat)):
            flat[i] *= np.float32(fade)
    return d_after
