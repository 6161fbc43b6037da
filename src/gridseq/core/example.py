"""An input with its answer: what tasks draw and readers yield."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from math import prod
from typing import Any

Value = Any
"""A string, a list of symbols, a list of rows of symbols, a graph, or a graph's pointers."""
POINTS_TO = "points_to"
"""The one key of an answer in which each node names a neighbour, or itself."""


@dataclass(slots=True)
class Example:
    input: Value
    output: Value = None
    """None where the answer is not known."""
    size: int = 0
    groups: tuple[str, ...] = ()
    """Subsets that are also scored apart, such as a bAbI task or a program's instructions."""
    where: str = ""
    """The place in the user's data, for messages."""
    names: list[Any] | None = None
    """A graph's node names, in the order of its adjacency matrix."""
    test: bool = False
    """The file itself sets this example aside for testing, as ARC and bAbI do."""
    error: str = ""
    """Why this row of a file could not be read."""
    blank: bool = False
    """This row of a file holds no input. It is kept so that answers line up with the rows."""


def is_matrix(value: Value) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], list)


def cells(value: Value) -> Iterable[Any]:
    """A value's symbols in reading order. Those of a graph are its nodes'."""
    if isinstance(value, dict):
        return value[POINTS_TO if POINTS_TO in value else "nodes"]
    return chain.from_iterable(value) if is_matrix(value) else value


def shape_of(value: Value) -> tuple[int, ...]:
    if isinstance(value, dict):  # a graph counts its nodes and edges
        return (sum(len(part) for part in value.values() if isinstance(part, list)),)
    return (len(value), len(value[0])) if is_matrix(value) else (len(value),)


def symbol_count(value: Value) -> int:
    return len(value) if type(value) is str else prod(shape_of(value))


def key_of(value: Value) -> str:
    """A hashable stand-in that is equal for equal values."""
    return value if isinstance(value, str) else repr(value)
