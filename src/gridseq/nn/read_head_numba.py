"""The read head's kernels. `read_head.py` states the model and the shapes.

They are plain loops, as Numba takes seconds to compile each expression on whole arrays. In the
forward algorithm, the n places and K states of an input lie along one axis of M = n K cells, which
lets those loops use vector instructions.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from gridseq.core.jit import bare_part, kernel, outer

STAY, RIGHT, LEFT, FROM_START, FROM_END = range(5)
SLIP = 1e-6
"""The chance that a copy gives any other symbol, so that no answer is impossible."""
TINY = 1e-200
LAYERS = 9
"""The arrays (L + 1, M) that `forward_backward` needs room for."""
Array = np.ndarray


@kernel(nogil=True)
def sum_rows(rows: Array, ids: Array, sums: Array) -> None:
    """sums (P, D) gains the rows (F, D) that ids (P, S) lists before its first 0."""
    for place in range(len(ids)):
        listed, out, slot = ids[place], sums[place], 0
        while slot + 4 <= len(listed) and listed[slot + 3]:
            a, b = rows[listed[slot]], rows[listed[slot + 1]]
            c, d = rows[listed[slot + 2]], rows[listed[slot + 3]]
            for j in range(len(out)):
                out[j] = out[j] + a[j] + b[j] + c[j] + d[j]
            slot += 4
        while slot < len(listed) and listed[slot]:
            a = rows[listed[slot]]
            for j in range(len(out)):
                out[j] += a[j]
            slot += 1


@outer
def spread_sums(rows: Array, ids: Array, sums: Array) -> None:
    """The adjoint of `sum_rows`."""
    for place in range(len(ids)):
        for slot in range(ids.shape[1]):
            row = ids[place, slot]
            if row == 0:
                break
            for j in range(rows.shape[1]):
                rows[row, j] += sums[place, j]


@register_jitable(_nrt=True)
def _multiply(a: Array, b: Array, out: Array) -> None:
    """A bare kernel cannot call np.dot itself."""
    np.dot(a, b, out)


@bare_part
def _add_product(scale: float, x: Array, y: Array, out: Array) -> None:
    for j in range(len(out)):
        out[j] += scale * x[j] * y[j]


@bare_part
def _sum_places(x: Array, out: Array) -> None:
    """out (K,) gains the sum of x (M,) over the places."""
    rows = x.reshape(-1, len(out))
    for i in range(len(rows)):
        for k in range(len(out)):
            out[k] += rows[i, k]


@bare_part
def _carry(accept: Array, right: Array, left: Array, states: int) -> None:
    """Each place of `right` and of `left` (M,) gains what the one before it does not accept."""
    stop, on, back = accept.reshape(-1, states), right.reshape(-1, states), left.reshape(-1, states)
    for i in range(len(stop) - 1):
        j = len(stop) - 1 - i
        for k in range(states):
            on[i + 1, k] += on[i, k] * (1 - stop[i, k])
        for k in range(states):
            back[j - 1, k] += back[j, k] * (1 - stop[j, k])


@bare_part
def _jump(
    chosen: Array, accept: Array, moves: Array, states: int, right: Array, left: Array, out: Array
) -> None:
    """From the weights of the states `chosen` at each place, fill those of passing a place to the
    `right` and to the `left`, and in `out`, of landing there. All are (M,), and `moves` is (5, M).
    """
    rest, total = len(chosen) - states, out[:states]
    total[:] = 0
    _sum_places(chosen, total)
    for k in range(states):
        right[k], left[rest + k] = total[k] * moves[FROM_START, k], total[k] * moves[FROM_END, k]
    later, chosen_later = right[states:], chosen[states:]
    for j in range(rest):
        later[j] = chosen[j] * moves[RIGHT, j]
    for j in range(rest):
        left[j] = chosen_later[j] * moves[LEFT, j]
    _carry(accept, right, left, states)
    for j in range(len(out)):
        out[j] = accept[j] * (right[j] + left[j] + chosen[j] * moves[STAY, j])


@bare_part
def _unjump(
    d_out: Array, chosen: Array, accept: Array, moves: Array, states: int, right: Array,
    left: Array, d_chosen: Array, d_accept: Array, d_moves: Array, spare: Array,
) -> None:  # fmt: skip
    """The adjoint of `_jump`. It fills `d_chosen`, and adds to `d_accept` and `d_moves`.

    It works in `spare` (4, M + K).
    """
    size = len(chosen)
    # These belong to the weight that leaves a place. A further row is for the search from an end.
    rightward, leftward, total, from_ends = spare[0], spare[1], spare[2, :states], spare[3]
    rightward[size:] = leftward[:states] = total[:] = 0
    d_right, d_left = rightward[states:], leftward[:size]
    landed_right, landed_left = rightward[:size], leftward[states:]
    for j in range(size):
        landed_right[j] = landed_left[j] = accept[j] * d_out[j]
    _gather(accept, landed_right, landed_left, states)
    for j in range(size):
        passed = right[j] * (d_out[j] - d_right[j]) + left[j] * (d_out[j] - d_left[j])
        d_accept[j] += passed + chosen[j] * moves[STAY, j] * d_out[j]
    for j in range(size):
        searched = moves[RIGHT, j] * d_right[j] + moves[LEFT, j] * d_left[j]
        d_chosen[j] = searched + moves[STAY, j] * accept[j] * d_out[j]
    for j in range(size):
        d_moves[STAY, j] += chosen[j] * accept[j] * d_out[j]
    _add_product(1.0, chosen, d_right, d_moves[RIGHT])
    _add_product(1.0, chosen, d_left, d_moves[LEFT])
    rows = d_chosen.reshape(-1, states)
    _sum_places(chosen, total)
    for k in range(states):
        d_first, d_last = rightward[k], leftward[size + k]
        d_moves[FROM_START, k] += total[k] * d_first
        d_moves[FROM_END, k] += total[k] * d_last
        from_ends[k] = moves[FROM_START, k] * d_first + moves[FROM_END, k] * d_last
    for i in range(len(rows)):
        for k in range(states):
            rows[i, k] += from_ends[k]


@bare_part
def _gather(accept: Array, right: Array, left: Array, states: int) -> None:
    """The adjoint of `_carry`."""
    stop, on, back = accept.reshape(-1, states), right.reshape(-1, states), left.reshape(-1, states)
    for i in range(len(stop) - 1):
        j = len(stop) - 1 - i
        for k in range(states):
            on[j - 1, k] += on[j, k] * (1 - stop[j - 1, k])
        for k in range(states):
            back[i + 1, k] += back[i, k] * (1 - stop[i + 1, k])


@bare_part
def _write(piece: int, lookup: Any, offers: Array, shares: Array, out: Array) -> None:
    """out (M,): the chance that a state's writing at a place gives the piece.

    It is the product of each table's `offers` (n, T + 1) and the states' `shares` (T + 1, K) of
    them. The last table is the state's own, which is the same at every place.
    """
    keys, entry_at, entries, own = lookup
    for i in range(len(offers)):
        for table in range(keys.shape[1]):
            offers[i, table] = entries[entry_at[keys[i, table], piece]]
    for k in range(own.shape[1]):
        shares[-1, k] = own[piece, k]
    _multiply(offers, shares, out.reshape(len(offers), -1))


@bare_part
def _copies(answer: Array, t: int, copies: Array, pads: Array, zero: int, out: Array) -> int:
    """List each place and case whose copy ends with symbol t, with the step at which it starts."""
    zeros = count = 0
    while zeros < t and answer[t - 1 - zeros] == zero:
        zeros += 1
    for i in range(len(copies)):
        for case in range(copies.shape[1]):
            if copies[i, case] == answer[t] and pads[i, case] <= zeros:
                out[count, 0], out[count, 1], out[count, 2] = i, case, t - pads[i, case]
                count += 1
    return count


@outer
def forward_backward(
    given: Any, zero: int, toll: float, weights: Any, gradients: Any, room: Array
) -> float:
    """One example's log-likelihood. The `weights` gain their gradients in `gradients`."""
    (answer, _, copies), states, tables = given[:3], len(weights[2]), len(weights[4]) + 1
    n, size = len(copies), len(copies) * states
    scratch = (
        np.zeros((4, 5, size)), np.zeros((10, size)), np.zeros((4, size + states)),
        np.ones((2, n, tables)), np.zeros((2, tables, states)), np.zeros((states, states)),
        np.zeros(len(answer) + 1), np.empty((copies.size, 3), np.int64),
    )  # fmt: skip
    return _forward_backward(given, zero, toll, weights, gradients, room, scratch)


@bare_part
def _forward_backward(
    given: Any, zero: int, toll: float, weights: Any, gradients: Any, room: Array, scratch: Any
) -> float:
    """`scale` is the logarithm of what each step's weights are divided by."""
    by_move, by_cell, spare, by_place, by_table, d_step, scale, found_copies = scratch
    answer, arcs, copies, pads, keys, entry_at = given
    tests, each_move, follows, cases, tables, own, entries = weights
    d_tests, d_each_move, d_follows, d_cases, d_tables, d_own, d_entries = gradients
    length, n, states = len(answer), len(copies), len(follows)
    size, grid = n * states, (n, states)
    accept, go, replace, insert = tests[0, :size], tests[1, :size], tests[2, :size], tests[3, :size]
    d_accept, d_go, d_replace, d_insert = d_tests[0, :size], d_tests[1], d_tests[2], d_tests[3]
    offers, d_offers, shares, d_shares = by_place[0], by_place[1], by_table[0], by_table[1]
    free, moves, d_free, d_moves = by_move[0], by_move[1], by_move[2], by_move[3]
    lookup = keys, entry_at, entries, own
    for k in range(states):
        for table in range(len(tables)):
            shares[table, k] = tables[table, k]
        for move in range(5):
            for j in range(k, size, states):
                free[move, j] = each_move[move, k]
                moves[move, j] = each_move[move, k] * (1.0 if move == STAY else toll)

    # The states compete to follow with the weight of what their searches have `found`.
    ones, found, rivals, leave = by_cell[0], by_cell[1], by_cell[2], by_cell[3]
    x, y = by_cell[4], by_cell[5]  # for passing results
    ones[:] = 1
    _unjump(ones, x, accept, free, states, x, x, found, d_accept, d_free, spare)
    for j in range(0, size, states):
        found[j] = 1
    _multiply(found.reshape(grid), follows.T, rivals.reshape(grid))
    for j in range(size):
        leave[j] = (1 - go[j]) / rivals[j]

    # After t symbols, the weight of the paths that are `at` a place and state, that have `chosen`
    # their next state, `arrived` at its place, just `written` a piece, or are `ready` to copy.
    layers = room[: LAYERS * (length + 1) * size].reshape(LAYERS, length + 1, size)
    at, chosen, arrived, written, ready = layers[0], layers[1], layers[2], layers[3], layers[4]
    right, left, d_arrived, d_ready = layers[5], layers[6], layers[7], layers[8]
    arc = 0
    for t in range(length + 1):
        for j in range(size):
            at[t, j] = written[t, j] = d_arrived[t, j] = d_ready[t, j] = 0
        if t:
            scale[t], first = scale[t - 1], arc
            while arc < len(arcs) and arcs[arc, 1] == t:
                scale[t] = max(scale[t], scale[arcs[arc, 0]])
                arc += 1
            for a in range(first, arc):
                start = arcs[a, 0]
                _write(arcs[a, 2], lookup, offers, shares, x)
                _add_product(np.exp(scale[start] - scale[t]), arrived[start], x, written[t])
            _add_product(SLIP * np.exp(scale[t - 1] - scale[t]), ready[t - 1], ones, at[t])
            for c in range(_copies(answer, t - 1, copies, pads, zero, found_copies)):
                j, case, start = found_copies[c, 0] * states, found_copies[c, 1], found_copies[c, 2]
                factor = np.exp(min(scale[start] - scale[t], 200.0))
                _add_product(factor, ready[start, j:], cases[case], at[t, j : j + states])
            total = TINY
            for j in range(size):
                total += at[t, j] + written[t, j]
            scale[t] += np.log(total)
        else:
            total = at[0, 0] = 1.0
        for j in range(size):
            written[t, j] *= 1 / total
            at[t, j] = at[t, j] * (1 / total) + written[t, j] * replace[j]
            x[j] = at[t, j] * leave[j]
        _multiply(x.reshape(grid), follows, chosen[t].reshape(grid))
        _jump(chosen[t], accept, moves, states, right[t], left[t], arrived[t])
        _add_product(1.0, at[t], go, arrived[t, states:])
        for j in range(size):
            plain = arrived[t, j] * (1 - insert[j])
            ready[t, j] = (plain + written[t, j] * insert[j]) * (1 - replace[j])
    ending = TINY
    for j in range(0, size, states):
        ending += chosen[length, j]

    d_chosen, d_at, d_written, d_leave = by_cell[6], by_cell[7], by_cell[8], by_cell[9]
    flat_follows, flat_step = d_follows.reshape(-1), d_step.reshape(-1)
    for t in range(length, -1, -1):
        for j in range(size):
            more = written[t, j] - arrived[t, j]
            d_replace[j] -= d_ready[t, j] * (arrived[t, j] + more * insert[j])
            y[j] = d_ready[t, j] * (1 - replace[j])
            d_insert[j] += y[j] * more
        for j in range(size):
            d_written[j] = y[j] * insert[j]
            d_arrived[t, j] += y[j] * (1 - insert[j])
        _unjump(
            d_arrived[t], chosen[t], accept, moves, states, right[t], left[t],
            d_chosen, d_accept, d_moves, spare,
        )  # fmt: skip
        for j in range(0, size if t == length else 0, states):
            d_chosen[j] = 1 / ending
        for j in range(size):
            x[j] = at[t, j] * leave[j]
        _multiply(x.reshape(grid).T, d_chosen.reshape(grid), d_step)
        for j in range(len(flat_step)):
            flat_follows[j] += flat_step[j]
        _multiply(d_chosen.reshape(grid), follows.T, x.reshape(grid))
        for j in range(size):
            d_leave[j] += at[t, j] * x[j]
            d_at[j] = x[j] * leave[j]
        _add_product(1.0, go, d_arrived[t, states:], d_at[: size - states])
        _add_product(1.0, at[t], d_arrived[t, states:], d_go[: size - states])
        _add_product(1.0, d_at, written[t], d_replace[:size])
        _add_product(1.0, d_at, replace, d_written)
        if t == 0:
            break
        while arc and arcs[arc - 1, 1] == t:
            arc -= 1
            start, piece = arcs[arc, 0], arcs[arc, 2]
            factor = np.exp(min(scale[start] - scale[t], 200.0))
            _write(piece, lookup, offers, shares, x)
            _add_product(factor, d_written, x, d_arrived[start])
            for j in range(size):
                x[j] = factor * d_written[j] * arrived[start, j]
            _multiply(offers.T, x.reshape(grid), d_shares)
            _multiply(x.reshape(grid), shares.T, d_offers)
            for table in range(len(tables)):
                for i in range(n):
                    d_entries[entry_at[keys[i, table], piece]] += d_offers[i, table]
                for k in range(states):
                    d_tables[table, k] += d_shares[table, k]
            for k in range(states):
                d_own[piece, k] += d_shares[-1, k]
        _add_product(SLIP * np.exp(min(scale[t - 1] - scale[t], 200.0)), d_at, ones, d_ready[t - 1])
        for c in range(_copies(answer, t - 1, copies, pads, zero, found_copies)):
            j, case, start = found_copies[c, 0] * states, found_copies[c, 1], found_copies[c, 2]
            factor = np.exp(min(scale[start] - scale[t], 200.0))
            _add_product(factor, d_at[j:], cases[case], d_ready[start, j : j + states])
            _add_product(factor, d_at[j:], ready[start, j:], d_cases[case])

    for j in range(size):
        d_go[j] -= d_leave[j] / rivals[j]
        x[j] = -d_leave[j] * leave[j] / rivals[j]
    _multiply(x.reshape(grid).T, found.reshape(grid), d_step)
    for j in range(len(flat_step)):
        flat_follows[j] += flat_step[j]
    _multiply(x.reshape(grid), follows, y.reshape(grid))
    _jump(y, accept, free, states, right[0], left[0], x)
    _unjump(ones, y, accept, free, states, right[0], left[0], x, d_accept, d_free, spare)
    for move in range(5):
        _add_product(1.0 if move == STAY else toll, d_moves[move], ones, d_free[move])
        _sum_places(d_free[move], d_each_move[move])
    return scale[length] + np.log(ending)


@outer
def walk(
    lengths: Array, limits: Array, accept: Array, go: Array, follows: Array, all_moves: Array,
    places: Array, states: Array, chances: Array,
) -> None:  # fmt: skip
    """Take the likeliest action at each step, in time linear in the input and the answer.

    Fills `places`, `states` and `chances` (B, L, 2): that of the state, and that of the place.
    """
    count = len(follows)
    # For a search rightwards or leftwards that has come to a place: the chance that it lands, and
    # its likeliest landing's chance and place. Row n, which -1 wraps round to, is for no place.
    shape = 2, accept.shape[1] + 1, count
    total, best, where = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    for b in range(len(lengths)):
        n, moves = lengths[b], all_moves[b]
        for side, step in ((0, 1), (1, -1)):
            for k in range(count):
                total[side, n, k] = best[side, n, k] = total[side, -1, k] = best[side, -1, k] = 0
            for done in range(n):
                i = done if side else n - 1 - done
                for k in range(count):
                    here = accept[b, i, k]
                    onward = (1 - here) * best[side, i + step, k]
                    total[side, i, k] = here + (1 - here) * total[side, i + step, k]
                    best[side, i, k] = max(here, onward)
                    where[side, i, k] = i if here >= onward else where[side, i + step, k]
        i = state = 0
        for t in range(limits[b]):
            onward = go[b, i, state]
            if onward > 0.5:
                i += 1
                places[b, t], states[b, t], chances[b, t, 0] = i, state, onward
                continue
            searches = (RIGHT, 0, i + 1), (LEFT, 1, i - 1), (FROM_START, 0, 0), (FROM_END, 1, n - 1)
            weights = top = follows[state, 0]
            winner, place, sure = 0, i, 1.0
            for k in range(1, count):
                found = likeliest = moves[STAY, k] * accept[b, i, k]
                landing = i
                for move, side, first in searches:
                    found += moves[move, k] * total[side, first, k]
                    if moves[move, k] * best[side, first, k] > likeliest:
                        likeliest = moves[move, k] * best[side, first, k]
                        landing = int(where[side, first, k])
                there = moves[STAY, k] * accept[b, i, k] * (landing == i)
                for move, side, first in searches:
                    if where[side, first, k] == landing:
                        there += moves[move, k] * best[side, first, k]
                # In a long input, faint chances at every place must not add up to a find.
                found = min(found, 10 * there)
                weights += follows[state, k] * found
                if follows[state, k] * found > top:
                    top, winner, place, sure = follows[state, k] * found, k, landing, there / found
            i, state = place, winner
            places[b, t], states[b, t] = i, state
            chances[b, t, 0], chances[b, t, 1] = (1 - onward) * top / weights, sure
            if state == 0:
                break
