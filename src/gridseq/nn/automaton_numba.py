"""The automaton on the CPU: blended with its adjoint, and discrete. See `automaton.py`.

Blended memories lie on *tracks*. Track m has the entries of memory m, the newest first. A queue's
entries are never popped: a further track, a stack of ones, says how many of them it still holds.
A track is flat: one slot for the value to be pushed, then the entries, then one slot of zeros.
"""

from typing import Any

import numpy as np

from gridseq.core.jit import inner, outer
from gridseq.nn.automaton import EPSILON
from gridseq.nn.vectors_numba import add_dots, add_outer, add_rows, add_scaled, copy, dot

Array = np.ndarray
Layout = tuple[int, int, int, int, int]  # state, stacks, queues, value, depth
Arrays = tuple[Array, Array, Array, Array]
Step = tuple[
    Array, Array, Array
]  # `own`, `read` and `hidden` (3, H); `out` (O,); the norms' scales

TINY = 1e-20  # products of chances soon reach denormals, which are slow on many CPUs


@inner
def _part(layout: Layout, x: Array, part: int) -> Array:
    """Part 0 of a view is the state, and part m + 1 the value of memory m."""
    state, _, _, width, _ = layout
    return x[:state] if part == 0 else x[state + (part - 1) * width : state + part * width]


@inner
def _rectified(layout: Layout, units: int) -> int:
    return units // 2 if layout[1] + layout[2] else units


@inner
def _transition(layout: Layout, weights: Arrays, symbol: int, view: Array, step: Step) -> None:
    """Fill `step`. Its `out` gets the normalised state and values, then the actions' logits."""
    (enter, bias, leave, offset), (layer, out, scales) = weights, step
    own, read, hidden, state = layer[0], layer[1], layer[2], layout[0]
    copy(bias[symbol], own)
    add_rows(view[:state], enter[symbol, :state], own)
    read.fill(0)
    add_rows(view[state:], enter[symbol, state:], read)
    zero, rectified = hidden.dtype.type(0), _rectified(layout, len(hidden))
    for j in range(len(hidden)):
        hidden[j] = max(own[j] + read[j], zero) if j < rectified else own[j] + own[j] * read[j]
    copy(offset[symbol], out)
    add_dots(leave, hidden, out)
    for part in range(len(scales)):
        x = _part(layout, out, part)
        scales[part] = 1 / np.sqrt(dot(x, x) / len(x) + EPSILON)
        for i in range(len(x)):
            x[i] *= scales[part]


@inner
def _transition_back(
    layout: Layout,
    weights: Arrays,
    symbol: int,
    view: Array,
    step: Step,
    d_step: Step,
    d_weights: Arrays,
    d_view: Array,
) -> None:
    """From the gradient of the step's `out`, add to `d_weights` and fill `d_view`."""
    (enter, _, leave, _), (d_enter, d_bias, d_leave, d_offset) = weights, d_weights
    (layer, out, scales), (d_layer, d_out, _) = step, d_step
    own, read, hidden, state = layer[0], layer[1], layer[2], layout[0]
    d_own, d_read, d_hidden = d_layer[0], d_layer[1], d_layer[2]
    zero, one = out.dtype.type(0), out.dtype.type(1)
    for part in range(len(scales)):
        x, d_x = _part(layout, out, part), _part(layout, d_out, part)
        along = dot(x, d_x) / len(x)
        for i in range(len(x)):
            d_x[i] = scales[part] * (d_x[i] - along * x[i])
    add_scaled(one, d_out, d_offset[symbol])
    add_outer(d_out, hidden, d_leave)
    d_hidden.fill(0)
    add_rows(d_out, leave, d_hidden)
    rectified = _rectified(layout, len(hidden))
    for j in range(len(hidden)):
        slope = one if hidden[j] > 0 else zero
        d_own[j] = d_hidden[j] * (slope if j < rectified else one + read[j])
        d_read[j] = d_hidden[j] * (slope if j < rectified else own[j])
    add_scaled(one, d_own, d_bias[symbol])
    add_outer(view[:state], d_own, d_enter[symbol, :state])
    add_outer(view[state:], d_read, d_enter[symbol, state:])
    d_view.fill(0)
    add_dots(enter[symbol, :state], d_own, d_view[:state])
    add_dots(enter[symbol, state:], d_read, d_view[state:])


@inner
def _softmax(logits: Array, noise: Array) -> None:
    """Turn each memory's logits of pushing and popping into their chances. Staying has logit 0."""
    for at in range(0, len(logits), 2):
        push, pop = logits[at] + noise[at], logits[at + 1] + noise[at + 1]
        most = max(push, pop, 0.0)
        push, pop, stay = np.exp(push - most), np.exp(pop - most), np.exp(-most)
        logits[at], logits[at + 1] = push / (push + pop + stay), pop / (push + pop + stay)


@inner
def _softmax_back(chances: Array, gradient: Array) -> None:
    for at in range(0, len(chances), 2):
        mean = chances[at] * gradient[at] + chances[at + 1] * gradient[at + 1]
        for i in (at, at + 1):
            gradient[i] = chances[i] * (gradient[i] - mean)


@inner
def _chances(layout: Layout, out: Array, track: int) -> tuple[int, float, float]:
    """The place in `out` of a track's chances to push and to pop, and those chances."""
    state, stacks, queues, width, _ = layout
    memories = stacks + queues
    at = state + memories * width + 2 * (track if track < memories else track - queues)
    return at, out[at], out.dtype.type(0) if stacks <= track < memories else out[at + 1]


@inner
def _mix(left: float, right: float, track: Array, width: int, out: Array) -> None:
    """Each slot of `out` takes these shares of the slots to its left and right in `track`."""
    zero, tiny = out.dtype.type(0), out.dtype.type(TINY)
    here, after = track[width:], track[2 * width :]
    for i in range(len(out)):
        x = here[i] + left * (track[i] - here[i]) + right * (after[i] - here[i])
        out[i] = x if abs(x) > tiny else zero


@inner
def _remember(layout: Layout, out: Array, t: int, tracks: Array) -> None:
    """Make tracks[t + 1] from tracks[t]."""
    _, stacks, queues, width, depth = layout
    end = (min(t + 1, depth) + 1) * width
    for track in range(stacks + 2 * queues):
        _, push, pop = _chances(layout, out, track)
        old = tracks[t, track]
        for i in range(width):
            old[i] = _part(layout, out, track + 1)[i] if track < stacks + queues else 1
        _mix(push, pop, old, width, tracks[t + 1, track, width:end])


@inner
def _remember_back(
    layout: Layout, out: Array, t: int, tracks: Array, d_tracks: Array, d_out: Array
) -> None:
    """Make d_tracks[t % 2] from d_tracks[(t + 1) % 2], and add to the gradient of `out`."""
    _, stacks, queues, width, depth = layout
    end = (min(t + 1, depth) + 1) * width
    for track in range(stacks + 2 * queues):
        at, push, pop = _chances(layout, out, track)
        old, d_new = tracks[t, track], d_tracks[(t + 1) % 2, track]
        d_stay = dot(d_new[width:end], old[width:])
        d_out[at] += dot(d_new[width:end], old) - d_stay
        if not stacks <= track < stacks + queues:
            d_out[at + 1] += dot(d_new[width:end], old[2 * width :]) - d_stay
        if track < stacks + queues:
            add_scaled(push, d_new[width : 2 * width], _part(layout, d_out, track + 1))
        _mix(pop, push, d_new, width, d_tracks[t % 2, track, width:end])


@inner
def _read(layout: Layout, t: int, tracks: Array, view: Array) -> None:
    """Add to `view` what each memory offers after step t."""
    _, stacks, queues, width, depth = layout
    for memory in range(stacks + queues):
        entries, value = tracks[memory], _part(layout, view, memory + 1)
        if memory < stacks:
            copy(entries[width : 2 * width], value)
            continue
        held = tracks[memory + queues]
        for slot in range(width, (min(t + 1, depth) + 1) * width, width):
            add_scaled(held[slot] - held[slot + width], entries[slot : slot + width], value)


@inner
def _read_back(layout: Layout, t: int, tracks: Array, d_view: Array, d_tracks: Array) -> None:
    _, stacks, queues, width, depth = layout
    for memory in range(stacks + queues):
        d_entries, d_value = d_tracks[memory], _part(layout, d_view, memory + 1)
        if memory < stacks:
            add_scaled(d_value.dtype.type(1), d_value, d_entries[width:])
            continue
        held, d_held = tracks[memory + queues], d_tracks[memory + queues]
        d_newer = d_value.dtype.type(0)
        for slot in range(width, (min(t + 1, depth) + 1) * width, width):
            add_scaled(held[slot] - held[slot + width], d_value, d_entries[slot:])
            d_front = dot(d_value, tracks[memory, slot:])
            d_held[slot] += d_front - d_newer
            d_newer = d_front


@outer
def _empty_tracks(layout: Layout, steps: int, dtype: Any) -> Array:
    _, stacks, queues, width, depth = layout
    return np.zeros((steps + 1, stacks + 2 * queues, (min(steps, depth) + 2) * width), dtype)


@outer
def _empty_step(layout: Layout, weights: Arrays) -> Step:
    _, bias, leave, _ = weights
    layer = np.empty((3, bias.shape[1]), bias.dtype)
    return layer, np.empty(len(leave), bias.dtype), np.empty(1 + layout[1] + layout[2], bias.dtype)


@outer
def forward(
    layout: Layout, weights: Arrays, symbols: Array, lengths: Array, noise: Array
) -> Arrays:
    """The views (B, T + 1, Z), the first being zero; then the parts of every step."""
    (batch, steps), (_, size, units) = symbols.shape, weights[0].shape
    views = np.zeros((batch, steps + 1, size), noise.dtype)
    layers = np.empty((batch, steps, 3, units), noise.dtype)
    outs = np.empty(noise.shape, noise.dtype)
    scales = np.empty((batch, steps, 1 + layout[1] + layout[2]), noise.dtype)
    tracks = _empty_tracks(layout, steps, noise.dtype)
    for b in range(batch):
        for t in range(lengths[b]):
            out, view = outs[b, t], views[b, t + 1]
            step = layers[b, t], out, scales[b, t]
            _transition(layout, weights, symbols[b, t], views[b, t], step)
            _softmax(out[size:], noise[b, t, size:])
            _remember(layout, out, t, tracks)
            copy(_part(layout, out, 0), view)
            _read(layout, t, tracks[t + 1], view)
            add_scaled(noise.dtype.type(1), noise[b, t, :size], view)
    return views, layers, outs, scales


@outer
def backward(
    layout: Layout, weights: Arrays, symbols: Array, lengths: Array, tape: Arrays, d_views: Array
) -> Arrays:
    """The gradient of each weight, from that of the views (B, T, Z)."""
    (enter, bias, leave, offset), (views, layers, outs, scales) = weights, tape
    d_weights = (
        np.zeros(enter.shape, enter.dtype),
        np.zeros(bias.shape, enter.dtype),
        np.zeros(leave.shape, enter.dtype),
        np.zeros(offset.shape, enter.dtype),
    )
    d_step, size = _empty_step(layout, weights), enter.shape[1]
    tracks, d_out = _empty_tracks(layout, symbols.shape[1], enter.dtype), d_step[1]
    for b in range(len(symbols)):
        for t in range(lengths[b]):  # cheaper than keeping every example's tracks
            _remember(layout, outs[b, t], t, tracks)
        d_tracks, d_view = np.zeros(tracks[:2].shape, enter.dtype), np.zeros(size, enter.dtype)
        for t in range(lengths[b] - 1, -1, -1):
            symbol, view, out = symbols[b, t], views[b, t], outs[b, t]
            add_scaled(enter.dtype.type(1), d_views[b, t], d_view)
            d_out.fill(0)
            copy(_part(layout, d_view, 0), d_out)
            _read_back(layout, t, tracks[t + 1], d_view, d_tracks[(t + 1) % 2])
            _remember_back(layout, out, t, tracks, d_tracks, d_out)
            _softmax_back(out[size:], d_out[size:])
            step = layers[b, t], out, scales[b, t]
            _transition_back(layout, weights, symbol, view, step, d_step, d_weights, d_view)
    return d_weights


@inner
def _act(layout: Layout, out: Array, entries: Array, spans: Array, view: Array) -> None:
    """Take the likeliest actions. Memory m holds entries[m, spans[m, 0] : spans[m, 1]]."""
    copy(_part(layout, out, 0), view)
    for memory in range(len(spans)):
        first, end, is_stack = spans[memory, 0], spans[memory, 1], memory < layout[1]
        push, pop = out[len(view) + 2 * memory], out[len(view) + 2 * memory + 1]
        if push >= max(pop, 0):
            copy(_part(layout, out, memory + 1), entries[memory, end])
            end += 1
        elif pop >= 0 and first < end:
            first, end = (first, end - 1) if is_stack else (first + 1, end)
        spans[memory, 0], spans[memory, 1] = first, end
        value = _part(layout, view, memory + 1)
        for i in range(len(value)):
            value[i] = entries[memory, end - 1 if is_stack else first, i] if first < end else 0


@outer
def transduce(
    layout: Layout,
    weights: Arrays,
    head: tuple[Array, Array, Array],
    symbols: Array,
    limit: int,
    stop: int,
) -> tuple[Array, float]:
    """Read `symbols` (T,), then write tokens until `stop` or `limit`, and hear each one.

    `head` has a matrix (K, Z) and a bias (K,) that score the tokens, and the symbol (K,) that each
    is heard as. Returns the tokens and their log-probability.
    """
    (matrix, bias, heard_as), memories = head, layout[1] + layout[2]
    view, step = np.zeros(matrix.shape[1], bias.dtype), _empty_step(layout, weights)
    entries = np.empty((memories, len(symbols) + limit, layout[3]), bias.dtype)
    spans = np.zeros((memories, 2), np.int64)
    written, logits = np.empty(limit, np.int64), np.empty(len(bias), bias.dtype)
    count, score = 0, 0.0
    for t in range(len(symbols) + limit - 1):
        symbol = symbols[t] if t < len(symbols) else heard_as[written[count - 1]]
        _transition(layout, weights, symbol, view, step)
        _act(layout, step[1], entries, spans, view)
        if t < len(symbols) - 1:
            continue
        copy(bias, logits)
        add_dots(matrix, view, logits)
        token, total = logits.argmax(), 0.0
        for logit in logits:
            total += np.exp(logit - logits[token])
        written[count], count, score = token, count + 1, score - np.log(total)
        if token == stop:
            break
    return written[:count], score
