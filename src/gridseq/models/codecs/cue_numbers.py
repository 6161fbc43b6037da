"""Numbering the cues and keys of many inputs at once, by a model's lists of those that it knows."""

import numpy as np
from numba.extending import register_jitable

from gridseq.models.codecs.cues import COST_BITS, KEYS, SLOTS, Array, describe, kernel


@kernel
def index_table(numbers: Array) -> Array:
    """A hash table (S, 2) of each number and its place from 1, for `_find`."""
    size = 16
    while size < 4 * len(numbers):
        size *= 2
    table = np.zeros((size, 2), np.int64)
    for place, number in enumerate(numbers):
        slot = number >> COST_BITS & size - 1
        while table[slot, 1]:
            slot = slot + 1 & size - 1
        table[slot, 0], table[slot, 1] = number, place + 1
    return table


@register_jitable
def _find(table: Array, number: int) -> int:
    slot = number >> COST_BITS & len(table) - 1
    while table[slot, 1] and table[slot, 0] != number:
        slot = slot + 1 & len(table) - 1
    return table[slot, 1]


@kernel
def number_all(
    symbols: Array, lengths: Array, marks: Array, cue_table: Array, key_table: Array,
    cue_ids: Array, key_ids: Array, present: Array,
) -> None:  # fmt: skip
    """`describe` inputs (B, 4, N), and give the known cues and keys by their places from 1.

    `present` (B, known cues + 1) marks the cues that an input has anywhere.
    """
    cues = np.empty((symbols.shape[2] + 1, SLOTS), np.int64)
    keys = np.empty((symbols.shape[2], KEYS), np.int64)
    for b, n in enumerate(lengths):
        describe(symbols[b], n, marks, cues, keys)
        for gap in range(n + 1):
            known = 0
            for slot in range(1, cues[gap, 0] + 1):
                cue = _find(cue_table, cues[gap, slot])
                cue_ids[b, gap, known], present[b, cue] = cue, cue > 0
                known += cue > 0
        for i in range(n):
            for k in range(KEYS):
                key_ids[b, i, k] = _find(key_table, keys[i, k])
