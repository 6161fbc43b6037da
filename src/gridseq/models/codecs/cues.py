"""Cues: the yes-or-no facts about each gap in a text, which the read head's tests weigh.

A cue is a number that hashes what it says, such as "the third comma from the end is on the left".
Its low bits are its cost in tenths, so a plainer cue is preferred where several fit the examples.
Cues know a symbol's Unicode class and identity, and nothing of what it means. Saved models list
these numbers, so those of existing cues must not change.
"""

import numpy as np
from numba.extending import register_jitable

from gridseq.core import jit

EDGE, DIGIT, LOWER, UPPER, SPACE, OTHER = range(6)
"""Classes of symbols. An edge comes before each cell of the input. Caseless letters are LOWER."""
SLOTS = 128
"""More than the cues that one gap can have."""
KEYS = 5
"""What a place can be looked up by: its symbol, its word, that word's length, its cell, and how
far into its word it is."""
TEXT_KEYS = (0, 1, 3)
"""Those that are no length."""
COST_BITS = 7
COUNTING = 32
"""Is added to the cost of a cue that counts from an end, which no rule for all lengths needs."""
NAMING = 64
"""Is added to that of a cue that names a word, on which conditions often turn."""
PLAIN = 11
"""Up to this cost, a cue is about marks and kinds of symbols, and not lengths or single letters."""
RARE = 15
"""From this cost on, a cue is kept only if two examples have it."""

# Kinds of runs: the classes in them, those that may join two members, and their cost.
_LETTERS = 1 << LOWER | 1 << UPPER
_RUNS = np.array(
    [
        (1 << DIGIT, 0, 10),
        (_LETTERS, 0, 12),
        (_LETTERS | 1 << DIGIT, 0, 12),
        (_LETTERS | 1 << DIGIT | 1 << OTHER, 0, 10),
        (1 << UPPER, 0, 12),
        (1 << LOWER, 0, 14),
        (1 << DIGIT, 1 << OTHER, 11),  # 1,234.50
        (_LETTERS, 1 << OTHER, 11),  # O'Neil
        (_LETTERS, 1 << OTHER | 1 << SPACE, 12),  # New York
    ]
)
_MOST_COUNTED, _MOST_OFFSET, _LONGEST_ECHO = 12, 24, 100
Array = np.ndarray
kernel = jit.kernel(nogil=True)


def costs(cue: int) -> tuple[float, float]:
    """In a test of a place, and in a condition. There, lengths and counts often fit by chance."""
    cost = cue % COUNTING / 10
    return cost, 0.9 if cue & NAMING else cost + 0.3 * bool(cue & COUNTING)


@register_jitable
def _mix(a: int, b: int) -> int:
    x = (a * 1_000_003 + b + 1) * 0x2545F4914F6CDD1D
    return (x ^ x >> 29) & (1 << 46) - 1


@register_jitable
def _add(cues: Array, gap: int, cost: int, what: int, value: int) -> None:
    """Column 0 counts a gap's cues."""
    cues[gap, 0] = min(cues[gap, 0] + 1, SLOTS - 1)
    cues[gap, cues[gap, 0]] = _mix(what, value) << COST_BITS | cost


@register_jitable
def _add_counted(
    cues: Array, gap: int, cost: int, what: int, column: int, before: int, after: int
) -> None:
    """A cue, and which one of its kind it is from each end of the cell."""
    _add(cues, gap, cost, what, 0)
    if before < _MOST_COUNTED:
        _add(cues, gap, cost + 1 + (1 + COUNTING) * (before > 0), what, 1 + 100 * column + before)
    if after < _MOST_COUNTED:
        _add(cues, gap, cost + 1 + (1 + COUNTING) * (after > 0), what, -1 - 100 * column - after)


@register_jitable
def _runs(classes: Array, low: int, high: int, column: int, cues: Array, spans: Array) -> None:
    """The starts, ends and insides of each kind of run."""
    for kind in range(len(_RUNS)):
        members, joins, cost = _RUNS[kind, 0], _RUNS[kind, 1], _RUNS[kind, 2]
        count, i = 0, low
        while i < high:
            start = i
            while i < high and (
                members >> classes[i] & 1
                or (
                    start < i < high - 1
                    and joins >> classes[i] & 1
                    and members >> classes[i + 1] & 1
                )
            ):
                i += 1
            if i > start:
                spans[count, 0], spans[count, 1] = start, i
                count += 1
            i += 1
        what = 100 + 20 * kind
        for number in range(count):
            start, end = spans[number, 0], spans[number, 1]
            _add_counted(cues, start, cost, what, column, number, count - 1 - number)
            _add_counted(cues, end, cost, what + 1, column, number, count - 1 - number)
            if end - start <= _MOST_COUNTED and kind in (0, 1, 3, 4):
                _add(cues, start, cost + 3, what + 2, end - start)
                _add(cues, end, cost + 3, what + 3, end - start)
            if end - start <= 4 and kind == 0 and number < 4:
                _add(cues, start, cost + 4, what + 10, 100 * column + 10 * number + end - start)
            for most in range(max(2, end - start), 8 if kind == 0 else 0):
                _add(cues, start, cost + 3, what + 4, most)
            for gap in range(start, end if kind < 6 else start):
                _add(cues, gap, cost, what + 5, 0)
                _add(cues, gap + 1, cost + 1, what + 6, 0)
                if gap > start and kind in (0, 1, 3):
                    if gap - start <= 8:
                        _add(cues, gap, cost + 2, what + 7, gap - start)
                    if end - gap <= 8:
                        _add(cues, gap, cost + 3, what + 8, end - gap)
                if gap > start and kind == 0:
                    _add(cues, gap, cost + 4, what + 9, (end - gap) % 3)


@register_jitable
def _symbols(
    codes: Array, classes: Array, low: int, high: int, column: int, marks: Array, cues: Array
) -> None:
    """The symbols beside each gap, and how many of each mark lie before and after it."""
    for i in range(low, high):
        is_mark = classes[i] >= SPACE
        is_counted = False
        for mark in marks:
            is_counted |= codes[i] == mark
        if not is_counted:
            cost = 10 if is_mark else 18
            _add(cues, i, cost, _mix(1, codes[i]), 0)
            _add(cues, i + 1, cost, _mix(2, codes[i]), 0)
        if is_mark and i + 1 < high and classes[i + 1] >= SPACE:
            _add(cues, i, 12, 3, _mix(codes[i], codes[i + 1]))
            _add(cues, i + 2, 12, 4, _mix(codes[i], codes[i + 1]))
        if i > low and codes[i] == codes[i - 1]:
            _add(cues, i, 16, 50, 0)
        if classes[i] == OTHER:
            _add(cues, i, 12, 5, 0)
            _add(cues, i + 1, 12, 6, 0)
    for rank, mark in enumerate(marks):
        before = after = 0
        for i in range(low, high):
            after += codes[i] == mark
        for gap in range(low, high + 1):
            if rank < 6 and before < _MOST_COUNTED:
                _add(cues, gap, 14 + COUNTING, _mix(7, mark), before)
            if rank < 6 and after < _MOST_COUNTED:
                _add(cues, gap, 14 + COUNTING, _mix(8, mark), after)
            if gap < high and codes[gap] == mark:
                after -= 1
                _add_counted(cues, gap, 10, _mix(1, mark), column, before, after)
                _add_counted(cues, gap + 1, 10, _mix(2, mark), column, before, after)
                if gap + 1 < high and classes[gap + 1] == SPACE != classes[gap]:
                    _add_counted(cues, gap + 2, 10, _mix(9, mark), column, before, after)
                before += 1


@register_jitable
def _words(folded: Array, classes: Array, low: int, high: int, cues: Array, keys: Array) -> None:
    """Which word or number is near each gap, and the keys that each place is looked up by."""
    cell, start = 0, low
    while start < high:
        end, word = start + 1, folded[start]
        is_digit = classes[start] == DIGIT
        if classes[start] < SPACE:
            while end < high and classes[end] < SPACE and (classes[end] == DIGIT) == is_digit:
                word = _mix(word, folded[end])
                end += 1
            cost = 18 if is_digit else RARE
            for distance in range(4):
                if end + distance <= high:
                    _add(cues, end + distance, cost, 10 + distance, word)
                if end + distance >= high or classes[end + distance] < SPACE:
                    break
            for distance in range(4):
                if start - distance >= low:
                    naming = NAMING * (distance == 0 and not is_digit)
                    _add(cues, start - distance, cost + naming, 20 + distance, word)
                if start - distance <= low or classes[start - distance - 1] < SPACE:
                    break
            repeat = start
            while is_digit and repeat < end - 1 and folded[repeat] == folded[start]:
                _add(cues, repeat, RARE, 57, folded[start])  # padding, such as leading zeros
                repeat += 1
            if repeat > start:
                _add(cues, repeat, RARE, 58, folded[start])
            for i in range(start, end):
                keys[i, 1], keys[i, 2] = _mix(31, word), _mix(32 + is_digit, end - start)
                keys[i, 4] = _mix(35, i - start) if i - start <= _MOST_OFFSET else 0
        cell = _mix(cell, word)
        start = end
    for i in range(low, high):
        keys[i, 3] = _mix(34, cell)


@register_jitable
def _marked_words(codes: Array, classes: Array, low: int, high: int, cues: Array) -> None:
    """The ends of each stretch between spaces, with the first few kinds of mark that it holds."""
    held, start, count = np.zeros(4, np.int64), low, 0
    for i in range(low, high + 1):
        if i == high or classes[i] == SPACE:
            for n in range(count):
                _add(cues, start, 12, 51, held[n])
                _add(cues, i, 12, 52, held[n])
            start, count = i + 1, 0
        elif classes[i] == OTHER and count < len(held):
            is_new = True
            for n in range(count):
                is_new &= held[n] != codes[i]
            held[count] = codes[i]
            count += is_new


@register_jitable
def _echoes(codes: Array, classes: Array, n: int, low: int, high: int, cues: Array) -> None:
    """Where one cell's whole text stands in the other cells, and whether it is all of one."""
    size = high - low
    for start in range(1, n - size + 1 if 0 < size <= _LONGEST_ECHO else 0):
        same = 0
        while start != low and same < size and codes[start + same] == codes[low + same]:
            same += 1
        if same == size:
            end = start + size
            _add(cues, start, 11, 53, 0)
            _add(cues, end, 11, 54, 0)
            for gap in range(start, end):
                _add(cues, gap, 11, 55, 0)
            if classes[start - 1] == EDGE and (end == n or classes[end] == EDGE):
                _add(cues, start, 10, 56, 0)


@register_jitable
def _offsets(low: int, high: int, column: int, cues: Array) -> None:
    """How far each gap is from the ends of its cell."""
    for gap in range(low, high + 1):
        _add(cues, gap, 10, 40, column)
        for side, offset in enumerate((gap - low, high - gap)):
            if offset <= _MOST_OFFSET:
                _add(cues, gap, 16 + COUNTING if offset else 9, 41 + side, 100 * column + offset)
            _add(cues, gap, 17, 43 + side, offset % 2)
            _add(cues, gap, 18, 45 + side, offset % 3)
        if gap == low:
            _add(cues, gap, 10, 47, 2 * column + min(high - low, 1))
            _add(cues, gap, 16 + COUNTING, 48, 1000 * column + high - low)


@kernel
def describe(symbols: Array, n: int, marks: Array, cues: Array, keys: Array) -> None:
    """Fill one input's cues (n + 1, SLOTS) and keys (n, KEYS). Gap i lies before place i.

    symbols (4, N) holds each place's class, and its codes as it is, in upper and in lower case.
    `marks` are the codes of the symbols that are counted, commonest first.
    """
    classes, codes, folded = symbols[0], symbols[1], symbols[3]
    spans = np.empty((n, 2), np.int64)
    cues[n, 0] = 0
    for i in range(n):
        cues[i, 0] = keys[i, 1] = keys[i, 2] = keys[i, 3] = keys[i, 4] = 0
        keys[i, 0] = _mix(30, codes[i]) if classes[i] != EDGE else 0
    column, low = 0, 1
    for high in range(1, n + 1):
        if high == n or classes[high] == EDGE:
            _runs(classes, low, high, column, cues, spans)
            _symbols(codes, classes, low, high, column, marks, cues)
            _words(folded, classes, low, high, cues, keys)
            _marked_words(codes, classes, low, high, cues)
            _echoes(codes, classes, n, low, high, cues)
            _offsets(low, high, column, cues)
            column, low = column + 1, high + 1
