"""`ripple`: an array that writes the answer from its start, as in long division."""

from typing import TYPE_CHECKING

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn.functional import linear, pad
from torch.nn.utils.rnn import pad_sequence

from gridseq.core.errors import GridseqError
from gridseq.core.settings import Settings
from gridseq.networks.base import Network, answer_head, answer_loss, choose
from gridseq.networks.batch import END, FILL, PAD, Batch
from gridseq.networks.steps import Steps, cell_columns
from gridseq.nn.devices import arrays
from gridseq.nn.ripple import DOWN, MARGIN, RippleArray
from gridseq.recipes.schema import Width
lazy from gridseq.nn.ripple_numba import write

if TYPE_CHECKING:
    from gridseq.models.codecs.text import TextCodec

# Time can grow with the square of the length, and in training so can memory.
LONGEST_TRAINED, LONGEST = 100, 10_000
SHARPNESS = 3.0  # a carry has unit size, and this lets small weights give sure answers


class RippleOptions(Settings):
    """See `RippleArray`."""

    numbers: Width = 3
    """In a register."""
    hidden: Width = 32
    noise: NonNegativeFloat = 0.15


class RippleNetwork(Network):
    """Each row reads `pace` more tokens than the last: as many as the training inputs have for a
    token of the answer. What follows the codec's separator is an operand, which every row sees.
    """

    Options = RippleOptions
    codecs = ("text",)

    def __init__(self, options: RippleOptions, codec: TextCodec) -> None:
        super().__init__(options, codec)
        self.codec, o, outputs = codec, options, codec.outputs.size
        if (codec.longest_input or 0) > LONGEST_TRAINED + 1:
            raise GridseqError(f"a ripple array trains on up to {LONGEST_TRAINED} tokens")
        if codec.growth > 1 or codec.longest_output < 2:
            raise GridseqError("a ripple array writes several tokens, and no more than it reads")
        self.separator = codec.inputs.ids.get(codec.separator, END)
        self.pace = max(1, round(((codec.longest_input or 1) - 1) / codec.longest_output))
        if self.pace > 1 or self.separator != END:  # then the rows grow with the input
            self.longest = LONGEST
        self.array = RippleArray(codec.inputs.size, outputs, o.numbers, o.hidden, o.noise)
        self.head = nn.Linear(o.numbers, outputs)

    def rates(self) -> dict[str, float]:
        return {"head": 1.0}

    def _lay_out(self, source: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """source (B, S) -> the input, padded at its start to a multiple of the pace; the operand;
        and the number of cells in each row. All are (B, S + pace + 1).
        """
        source = pad(source, (0, self.pace + 1))
        places = torch.arange(source.shape[1], device=source.device)
        cut = ((source == self.separator) | (source == END)).long().argmax(1, keepdim=True)
        padding = -cut % self.pace
        first = _shift(source * (places < cut), padding).masked_fill(places < padding, FILL)
        operand = _shift(source * (source != END), -cut - 1)
        widths = (self.pace - 1) * places + self.pace + (operand != PAD).sum(1, keepdim=True)
        return first, operand, widths

    def loss(self, batch: Batch, progress: float) -> Tensor:
        target = batch["target"]
        first, operand, widths = self._lay_out(batch["source"])
        carries = self.array(first, operand, target, widths[:, : target.shape[1]])
        return answer_loss(linear(carries, *answer_head(self.head, SHARPNESS)), target).mean()

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, Tensor]:
        """One cell at a time, which the CPU does soonest wherever the weights are."""

        source, array = batch["source"], self.array
        tables = arrays(*array.tables.parameters())
        pairs: list[tuple[Tensor, Tensor]] = [
            (layer.weight, layer.bias) for layer in (array.hear, array.think, array.fill)
        ]
        pairs.append(answer_head(self.head, SHARPNESS))
        layers = arrays(*(x.t() for pair in pairs for x in pair))
        rows = (source != PAD).sum(1) // self.pace + 2
        given = arrays(*self._lay_out(source), rows)
        answers = [
            choose(torch.from_numpy(write(tables, layers, first, operand, widths[:most], END)))
            for first, operand, widths, most in zip(*given, strict=True)
        ]
        ids = pad_sequence([tokens for tokens, _ in answers], batch_first=True)
        scores = torch.stack([chances.sum() for _, chances in answers])
        return ids.to(source.device), scores.to(source.device)

    def steps(self, batch: Batch, tokens: list[str]) -> Steps:
        ids = self.answer(batch)[0]
        first, operand, widths = self._lay_out(batch["source"])
        widths = widths[:, : ids.shape[1]]
        cells = list(self.array.cells(first, operand, ids, widths))[::-1]
        # A cell's rows are counted from the last, since the first ones may lack it.
        rows = [
            torch.stack([held[0, t - ids.shape[1], DOWN] for held in cells[: MARGIN + width]])
            for t, width in enumerate(widths[0].tolist())
        ]
        written = self.codec.outputs.decode(ids[ids != END].tolist())
        columns = {"writes": [*map(str, written), "$"][: len(rows)], **cell_columns(rows, -MARGIN)}
        return Steps("What each row writes, and the state that each cell hands down", columns)


def _shift(ids: Tensor, by: Tensor) -> Tensor:
    """Move each row of ids (B, S) to the right, `by` (B, 1) places, and fill up with PAD."""
    places = torch.arange(ids.shape[1], device=ids.device) - by
    inside = (places >= 0) & (places < ids.shape[1])
    return ids.gather(1, places * inside) * inside
