"""The next term of a(n) = 2a(n-1) - a(n-2) + a(n-3)."""

import re
from collections.abc import Mapping
from random import Random

from gridseq.example import Example, Value
from gridseq.tasks.numbers import Arithmetic, below, show, signed

SHORT_DIGITS = 4


class NumberSequence(Arithmetic):
    """`7008 -205 4 7221` gives `14233`. Size is the digit count of the three first terms.

    As in the paper, 4-6 terms are shown up to size 4, and 10-12 above.
    """

    name = "number-sequence"
    sizes = range(1, SHORT_DIGITS + 1)
    report = ("ID", "OOD", "60")
    named_sets: Mapping[str, str] = {"ID": "4", "OOD": "6"}

    def draw(self, rng: Random, size: int) -> Example:
        return _example(rng, [size] * 3)

    def draw_training(self, rng: Random, sizes: range) -> Example:
        if rng.random() < 0.5:
            return self.draw(rng, max(rng.choice(sizes), rng.choice(sizes)))
        return _example(rng, rng.choices(sizes, k=3))

    def size_of(self, value: Value) -> int:
        return max(map(len, re.findall(r"\d+", value)[:3]), default=0)


def _example(rng: Random, digits: list[int]) -> Example:
    size = max(digits)
    shown = rng.randint(4, 6) if size <= SHORT_DIGITS else rng.randint(10, 12)
    terms = [signed(rng, below(rng, count)) for count in digits]
    while len(terms) <= shown:
        terms.append(2 * terms[-1] - terms[-2] + terms[-3])
    return Example(" ".join(map(show, terms[:-1])), show(terms[-1]), size)


TASK = NumberSequence()
