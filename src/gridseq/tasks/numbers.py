"""What the arithmetic tasks share: their measure of size, and random operands."""

import re
from decimal import Decimal
from random import Random

from gridseq.core.example import Value
from gridseq.tasks.base import Task

_NUMBER = re.compile(r"\d+")


class Arithmetic(Task):
    """A text task whose size is the digit count of its longest number."""

    unit = "digits"
    limits = range(1, 100_001)

    def size_of(self, value: Value) -> int:
        return max(map(len, _NUMBER.findall(value)), default=0)


def show(number: int) -> str:
    """Decimal digits of any length: `str` refuses more than 4,300."""
    return str(Decimal(number))


def below(rng: Random, digits: int) -> int:
    """Uniform over the numbers with at most `digits` digits."""
    return rng.randrange(10**digits)


def signed(rng: Random, number: int) -> int:
    return -number if rng.random() < 0.5 else number


def near(rng: Random, number: int, digits: int) -> int:
    """A number of at most `digits` digits that shares a run of digits with `number`."""
    change = signed(rng, below(rng, rng.randrange(digits + 1)))
    if rng.random() < 0.3:  # a run of equal digits between two places that differ
        change += signed(rng, rng.randrange(10) * 10 ** rng.randrange(digits))
    return abs(number + change) % 10**digits


def carry_chain(rng: Random, digits: int) -> tuple[int, int]:
    """Two numbers whose sum is close to 10**digits, so that a carry runs far, or just fails to."""
    first = below(rng, rng.choice((1, rng.randint(1, digits), digits)))
    top = 10**digits - 1
    second = min(top, top - first + rng.randrange(3))
    if rng.random() < 0.4:
        second = near(rng, second, digits)
    return (first, second) if rng.random() < 0.5 else (second, first)
