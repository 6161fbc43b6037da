"""A batch that is asked for again at once is made only once.

With few examples, every step of training has the same batch. So has each start of a jury.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from gridseq.core.example import Value
from gridseq.models.codecs.base import Codec
from gridseq.networks.batch import Batch


class RepeatingCodec(Codec):
    """Subclasses write `encode_anew`. Networks must not change the batches."""

    _last: ClassVar[tuple[object, Batch]] = None, {}

    def encode_anew(self, inputs: Sequence[Value], outputs: Sequence[Value] | None) -> Batch:
        raise NotImplementedError

    def encode(self, inputs: Sequence[Value], outputs: Sequence[Value] | None = None) -> Batch:
        key, (last_key, batch) = (self._fitted, repr((inputs, outputs))), RepeatingCodec._last
        if key != last_key:
            batch = self.encode_anew(inputs, outputs)
            RepeatingCodec._last = key, batch
        return batch

    @cached_property
    def _fitted(self) -> str:
        return repr(self)
