"""A codec turns users' values into tensors and back."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from gridseq.core.errors import GridseqError, excerpt
from gridseq.core.example import Example, Value
from gridseq.core.limits import VOCABULARY
from gridseq.core.settings import Settings
from gridseq.networks.batch import FIRST_SYMBOL, Batch


class Vocabulary(Settings):
    symbols: list[bool | int | str] = []

    @classmethod
    def of(cls, sequences: Iterable[Iterable[Any]]) -> Self:
        found = set(chain.from_iterable(sequences))
        if len(found) > VOCABULARY:
            raise GridseqError(f"{len(found):,} distinct symbols; the limit is {VOCABULARY:,}")
        return cls(symbols=sorted(found, key=lambda symbol: (isinstance(symbol, str), symbol)))

    def joined(self, other: Self) -> Self:
        """With the other's new symbols at the end, so that these keep their ids."""
        return type(self)(symbols=list(dict.fromkeys(self.symbols + other.symbols)))

    @cached_property
    def ids(self) -> dict[Any, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols, FIRST_SYMBOL)}

    @cached_property
    def known(self) -> frozenset[Any]:
        return frozenset(self.symbols)

    @property
    def size(self) -> int:
        return FIRST_SYMBOL + len(self.symbols)

    def encode(self, symbols: Iterable[Any]) -> list[int]:
        return list(map(self.ids.__getitem__, symbols))

    def decode(self, ids: Iterable[int]) -> list[Any]:
        symbols = self.symbols
        return [symbols[number - FIRST_SYMBOL] for number in ids]

    def check(self, symbols: Sequence[Any], width: int = 0) -> None:
        """Name the first unknown symbol and its place; `width` is that of a matrix's rows."""
        if self.known.issuperset(symbols):
            return
        at = next(place for place, symbol in enumerate(symbols) if symbol not in self.known)
        place = f"row {at // width + 1}, column {at % width + 1}" if width else f"position {at + 1}"
        raise GridseqError(
            f"the model never saw the symbol {excerpt(symbols[at])} (at {place}). "
            f"It knows {excerpt(self.symbols, 100)}"
        )


class Codec(Settings):
    """Its fields are its settings and what `fit` learns. All are saved with the model."""

    whole_outputs: ClassVar[bool] = False
    """An answer is one label, and has no parts."""

    name: str
    inputs: Vocabulary = Field(default_factory=Vocabulary)
    outputs: Vocabulary = Field(default_factory=Vocabulary)

    def fit(self, examples: Sequence[Example]) -> None:
        """Learn vocabularies and shapes, or raise if this codec cannot hold the examples."""
        raise NotImplementedError

    def widen(self, parent: Self) -> None:
        """After `fit`, take in what the codec of an earlier model knows, under the same ids."""
        self.inputs = parent.inputs.joined(self.inputs)
        self.outputs = parent.outputs.joined(self.outputs)

    def check(self, value: Value) -> None:
        """Raise if the input cannot be encoded."""
        raise NotImplementedError

    def length(self, value: Value) -> int:
        """The tokens that an input takes. Batches are cut by this."""
        raise NotImplementedError

    def encode(self, inputs: Sequence[Value], outputs: Sequence[Value] | None = None) -> Batch:
        raise NotImplementedError

    def decode(self, value: Value, ids: list[int]) -> Value:
        """The answer to `value` that a network's padded `ids` spell. Raises if they spell none."""
        raise NotImplementedError


def stack(items: Sequence[Any]) -> Tensor:
    """Integer arrays of one rank, padded at the end of every axis to the largest."""
    arrays = [np.asarray(item, np.int64) for item in items]
    out = np.zeros((len(arrays), *map(max, zip(*(a.shape for a in arrays), strict=True))), np.int64)
    for slot, array in zip(out, arrays, strict=True):
        slot[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(out)


def stack_rows(rows: Sequence[list[int]]) -> Tensor:
    """`stack` for flat lists, and quicker."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    out = np.zeros((len(rows), lengths.max()), np.int64)
    out[np.arange(out.shape[1]) < lengths[:, None]] = list(chain.from_iterable(rows))
    return torch.from_numpy(out)
