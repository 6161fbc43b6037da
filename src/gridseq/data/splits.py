"""Keeping validation and test inputs out of training, by example and by size."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from heapq import nsmallest
from math import ceil
from random import Random
from zlib import crc32

from gridseq.core.example import Example, key_of, symbol_count
from gridseq.tasks import Task
from gridseq.tasks.sampling import set_drawer

SHORT = 64
"""A task may draw an input of up to this many symbols twice by chance."""
MOST_MISSES = 1000
MOST_HELD = 2000
LEAST_HELD = 10
KEPT_SHARE = 0.6


def is_reserved(example: Example) -> bool | None:
    """Whether a generated input belongs to the eighth of short inputs kept for testing.

    None for a long input, which chance will not repeat.
    """
    if symbol_count(example.input) > SHORT:
        return None
    return crc32(key_of(example.input).encode()) % 8 == 0


def draw_distinct(draw: Callable[[], Example], count: int, reserved: bool) -> list[Example]:
    """Up to `count` different examples from one side of the split; fewer where few exist.

    A short input from the other side is replaced by a short one, so long ones keep their share.
    """
    found: dict[str, Example] = {}
    misses, owes_short = 0, False
    while len(found) < count and misses < MOST_MISSES:
        example = draw()
        side, key = is_reserved(example), key_of(example.input)
        misses += 1
        if side is None and owes_short and misses < MOST_MISSES:
            continue
        owes_short = side is not None
        if side in (None, reserved) and key not in found:
            found[key], misses, owes_short = example, 0, False
    return list(found.values())


def draw_test_set(task: Task, name: str, count: int, seed: int | str) -> list[Example]:
    """Examples that no training run of this task has seen, whatever its seed."""
    rng, (draw, _) = Random(f"test/{seed}/{name.lower()}"), set_drawer(task, name)
    return draw_distinct(lambda: draw(rng), count, reserved=True)


@dataclass
class Parts:
    training: list[Example]
    validation: list[Example]
    """For the checks during training, and for choosing."""
    holdout: list[Example]
    """For the verdict alone."""


def split_by_example(examples: Sequence[Example]) -> Parts:
    """Validation and holdout each get a tenth of the inputs. An input's duplicates go with it.

    A hash of the input decides, so a run that goes on from another holds out the same ones.
    """
    keys = [key_of(example.input) for example in examples]
    distinct = set(keys)
    each = min(MOST_HELD, max(LEAST_HELD, len(distinct) // 10), len(distinct) // 3)
    held = nsmallest(2 * each, distinct, key=_shuffled)
    lasts: dict[str, Example] = dict.fromkeys(held, examples[0])
    training = []
    for key, example in zip(keys, examples, strict=True):
        if key in lasts:
            lasts[key] = example
        else:
            training.append(example)
    kept = list(lasts.values())
    return Parts(training, validation=kept[::2], holdout=kept[1::2])


def _shuffled(key: str) -> bytes:
    return blake2b(key.encode(errors="surrogatepass"), digest_size=8).digest()


def first_size_above(sizes: Sequence[int], reach: float) -> int | None:
    """Where to cut off the larger of these sorted sizes: at about `reach` of the largest.

    The cut moves up until most examples are below it, since the smallest often show only part of a
    rule. The largest twentieth always goes, so outliers do not set it. None where too few are left.
    """
    if not sizes:
        return None
    top = sizes[-min(len(sizes), max(LEAST_HELD, min(len(sizes) // 20, 500)))]
    cuts = sorted({size for size in sizes if ceil(reach * top) <= size <= top})
    cut = next((size for size in cuts if bisect_left(sizes, size) >= KEPT_SHARE * len(sizes)), top)
    return cut if bisect_left(sizes, cut) >= max(20, min(len(sizes) // 3, 2000)) else None
