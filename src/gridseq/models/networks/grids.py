"""Networks that lay text out with the Seq2Grid layer: s2g-scan, s2g-cnn and s2g-acnn."""

from typing import Any

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot, pad

from gridseq.errors import GridseqError
from gridseq.models.codecs import END, FILL, PAD, Batch, Codec
from gridseq.models.codecs.text import TextCodec
from gridseq.models.networks.base import Network, choose
from gridseq.nn.convolutions import Bottleneck
from gridseq.nn.grid import write_grid
from gridseq.nn.placement import PUSH, SKIP, UPDATE, landing_cells
from gridseq.nn.recurrent import TwoWay, reverse
from gridseq.nn.seq2grid import Seq2Grid, entropy, harden
from gridseq.recipes import Settings


class GridOptions(Settings):
    dim: PositiveInt = 24
    rows: PositiveInt = 3
    cols: PositiveInt = 25
    controller: str = "conv"
    controller_width: PositiveInt = 32
    controller_layers: PositiveInt = 1
    controller_rate: PositiveFloat = 1.0
    span: PositiveInt = 5
    entropy: NonNegativeFloat = 0.0
    """The weight of the penalty on soft actions, ramped in between progress 0.1 and 0.4."""
    harden_at: float | None = Field(None, ge=0, le=1)
    """The progress from which actions are one-hot, as they then are in prediction."""
    split_at: str | None = None
    """Give the actions instead of learning them: each of these symbols starts a new row."""


class GridNetwork(Network):
    """Embeds the input and chooses the actions. Subclasses decode the grid."""

    def __init__(self, options: GridOptions, codec: Codec) -> None:
        super().__init__(options, codec)
        self.grid_options = o = options
        self.embed = nn.Embedding(codec.inputs.size, o.dim, padding_idx=PAD)
        self.layer = Seq2Grid(
            o.dim, o.rows, o.cols, o.controller, o.controller_width, o.controller_layers, o.span
        )
        self.breaks = [codec.inputs.ids.get(symbol, END) for symbol in o.split_at or ""]

    def rates(self) -> dict[str, float]:
        return {"layer": self.grid_options.controller_rate, "head": 1.0}

    def act(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, Tensor, Tensor]:
        """source (B, T) -> tokens (B, T, dim), actions (B, T, 3) and the entropy penalty."""
        o, tokens, real = self.grid_options, self.embed(source), source != PAD
        if self.breaks:
            skipped = torch.isin(source, source.new_tensor([*self.breaks, END, PAD]))
            written = torch.where(pad(skipped[:, :-1], (1, 0)), PUSH, UPDATE)
            given = one_hot(torch.where(skipped, SKIP, written), 3).float()
            return tokens, given, given.new_zeros(())
        actions = self.layer.chances(tokens, real)
        weight = o.entropy * min(1.0, max(0.0, (progress - 0.1) / 0.3))
        penalty = weight * (entropy(actions) / real.sum(1)).mean()
        hard = o.harden_at is not None and progress >= o.harden_at
        return tokens, harden(actions) if hard else actions, penalty

    def trace(self, batch: Batch) -> dict[str, Tensor]:
        actions = self.act(batch["source"])[1]
        numbers = torch.arange(1, actions.shape[1] + 1, device=actions.device)[None, :, None]
        cols = int(self.widths(actions.argmax(-1))[0])
        grid = write_grid(actions.argmax(-1), numbers, self.layer.rows, cols)
        return {"actions": actions[0], "grid": grid[0, ..., 0]}

    def widths(self, choices: Tensor) -> Tensor:
        """The columns (B,) that these actions (B, T) get."""
        return torch.full_like(choices[:, 0], self.layer.cols)


def _columns_loss(logits: Tensor, laid: Tensor, codec: TextCodec) -> Tensor:
    """The blanks after an answer count too: they are how the network says that it has ended."""
    laid = pad(laid, (0, logits.shape[1] - laid.shape[1]))
    total = cross_entropy(logits.float().flatten(0, 1), laid.flatten(), reduction="sum")
    return total / (len(laid) * (codec.mean_output + 1))


def _read_columns(logits: Tensor, widths: Tensor, backwards: bool) -> tuple[Tensor, Tensor, Tensor]:
    """logits (B, W, V) -> ids up to the first blank, then END; log-probabilities; whether ended."""
    specials = torch.isin(torch.arange(logits.shape[2]), torch.tensor([END, FILL]))
    ids, scores = choose(logits.masked_fill(specials.to(logits.device), -torch.inf))
    place = torch.arange(ids.shape[1], device=ids.device)
    lengths = torch.where(ids == PAD, place, widths[:, None]).amin(1).minimum(widths)
    ended = lengths < widths
    ids = reverse(ids, lengths) if backwards else ids
    ids = torch.where(place == lengths[:, None], END * ended[:, None], ids)
    return ids, (scores * (place <= lengths[:, None])).sum(1), ended


def _answer_symbols(target: Tensor, backwards: bool) -> Tensor:
    symbols = target * (target != END)
    return reverse(symbols, (symbols != PAD).sum(1)) if backwards else symbols


class ScanOptions(GridOptions):
    mix: PositiveInt = 64
    width: PositiveInt = 64
    layers: PositiveInt = 2
    backwards: bool = True
    """Column 0 holds the answer's last token, as it holds the last token of each row."""


class ScanNetwork(GridNetwork):
    """LSTMs run over the grid's columns, both ways, and each column gives one output token."""

    Options = ScanOptions
    codecs = ("text",)
    MARGIN = 3

    def __init__(self, options: ScanOptions, codec: TextCodec) -> None:
        super().__init__(options, codec)
        self.options, self.codec, o = options, codec, options
        self.mix = nn.Linear(o.rows * o.dim, o.mix)
        self.scans = nn.ModuleList(
            TwoWay(nn.LSTM, o.mix + 2 * o.width * bool(depth), o.width) for depth in range(o.layers)
        )
        self.head = nn.Linear(2 * o.width, codec.outputs.size)

    def widths(self, choices: Tensor) -> Tensor:
        row, col = landing_cells(choices)
        return (col * ((row >= 0) & (row < self.layer.rows))).amax(1) + 1 + self.MARGIN

    def _logits(self, actions: Tensor, tokens: Tensor, cols: int, widths: Tensor | None) -> Tensor:
        grid = write_grid(actions, tokens, self.layer.rows, cols)
        columns = self.mix(grid.transpose(1, 2).flatten(2)).relu()
        x = None
        for scan in self.scans:
            x = scan(columns if x is None else torch.cat([x, columns], -1), widths)
        logits: Tensor = self.head(x)
        return logits

    def loss(self, batch: Batch, progress: float) -> Tensor:
        tokens, actions, penalty = self.act(batch["source"], progress)
        # One width for the batch, a little at random, so that it says nothing about an answer.
        needed = int(self.widths(actions.argmax(-1)).max()) - self.MARGIN
        cols = max(needed, batch["target"].shape[1] - 1) + 1 + int(torch.randint(self.MARGIN, ()))
        laid = _answer_symbols(batch["target"], self.options.backwards)
        return _columns_loss(self._logits(actions, tokens, cols, None), laid, self.codec) + penalty

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, Tensor]:
        tokens, actions, _ = self.act(batch["source"])
        choices = actions.argmax(-1)
        widths, limits = self.widths(choices), self.codec.answer_limits(batch["source"])
        while True:
            logits = self._logits(choices, tokens, int(widths.max()), widths)
            ids, scores, ended = _read_columns(logits, widths, self.options.backwards)
            cramped = (ids != PAD).cumprod(1).sum(1) >= widths  # no blank to spare
            grow = (cramped | ~ended) & (widths < limits)
            if quick or not grow.any():
                return ids, scores
            widths = widths * (1 + grow)


class ConvOptions(GridOptions):
    width: PositiveInt = 128
    blocks: PositiveInt = 3
    attention: bool = False


class ConvNetwork(GridNetwork):
    """The paper's decoder. The top row holds END, then the answer backwards, then blanks."""

    Options = ConvOptions
    codecs = ("text",)

    def __init__(self, options: ConvOptions, codec: TextCodec) -> None:
        super().__init__(options, codec)
        self.codec, o = codec, options
        if codec.longest_output + 2 > o.cols:
            raise GridseqError(
                f"answers of {codec.longest_output} tokens do not fit {o.cols} columns: "
                f"add --set cols={codec.longest_output + 2}, or use the s2g-scan recipe"
            )
        channels = [o.dim] + [4 * o.width] * (o.blocks - 1)
        self.blocks = nn.Sequential(*(Bottleneck(n, o.width, o.attention) for n in channels))
        self.head = nn.Linear(4 * o.width, codec.outputs.size)

    def _logits(self, source: Tensor, progress: float = 1.0) -> tuple[Any, Tensor]:
        tokens, actions, penalty = self.act(source, progress)
        return self.head(self.blocks(self.layer(tokens, actions=actions))[:, 0]), penalty

    def loss(self, batch: Batch, progress: float) -> Tensor:
        logits, penalty = self._logits(batch["source"], progress)
        laid = pad(_answer_symbols(batch["target"], True), (1, 0), value=END)
        return _columns_loss(logits, laid, self.codec) + penalty

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, Tensor]:
        logits = self._logits(batch["source"])[0][:, 1:]
        return _read_columns(logits, self.widths(batch["source"]) - 1, True)[:2]
