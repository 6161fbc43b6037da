"""The paper's S2G-CNN and S2G-ACNN: one output token for each column of the top row."""

from typing import TYPE_CHECKING

from pydantic import NonNegativeInt, PositiveFloat
from torch import Tensor, nn
from torch.nn.functional import pad

from gridseq.core.errors import GridseqError
from gridseq.networks.answers import columns_loss, lay_out, read_columns
from gridseq.networks.batch import END, Batch
from gridseq.networks.grids import GridNetwork, GridOptions
from gridseq.nn.convolutions import Bottleneck
from gridseq.nn.grid import write_grid
from gridseq.recipes.schema import Depth, Width

if TYPE_CHECKING:
    from gridseq.models.codecs.text import TextCodec


class ConvOptions(GridOptions):
    width: Width = 128
    blocks: Depth = 3
    attention: bool = False
    offset_rate: PositiveFloat = 1.0
    """The factor on the learning rate of the attention's offset embeddings."""
    spare_cols: NonNegativeInt | None = None
    """Train on the columns that a batch's answers need, and so many more. It saves time."""


class ConvNetwork(GridNetwork):
    """The paper's decoder. The top row holds END, then the answer backwards, then blanks."""

    Options = ConvOptions
    codecs = ("text",)

    def __init__(self, options: ConvOptions, codec: TextCodec) -> None:
        super().__init__(options, codec)
        self.options, self.codec, o = options, codec, options
        if codec.longest_output + 2 > o.cols:
            raise GridseqError(
                f"answers of {codec.longest_output} tokens do not fit {o.cols} columns: "
                f"add --set cols={codec.longest_output + 2}, or use the s2g-scan recipe"
            )
        channels = [o.dim] + [4 * o.width] * (o.blocks - 1)
        self.blocks = nn.ModuleList(Bottleneck(n, o.width, o.attention) for n in channels)
        self.head = nn.Linear(4 * o.width, codec.outputs.size)

    def rates(self) -> dict[str, float]:
        offsets = (name for name, _ in self.named_parameters() if name.endswith("_offsets"))
        return super().rates() | dict.fromkeys(offsets, self.options.offset_rate)

    def _logits(
        self, source: Tensor, cols: int, progress: float = 1.0
    ) -> tuple[Tensor, Tensor | float]:
        """The top row's logits (B, cols, V). A block makes only the rows that can reach them."""
        tokens, actions, penalty = self.act(source, progress)
        grid = write_grid(actions, tokens, self.layer.rows, cols)
        for done, block in enumerate(self.blocks):
            grid = block(grid, rows=len(self.blocks) - done)
        return self.head(grid[:, 0]), penalty

    def loss(self, batch: Batch, progress: float) -> Tensor:
        laid = pad(lay_out(batch["target"], backwards=True), (1, 0), value=END)
        cols, spare = self.layer.cols, self.options.spare_cols
        cols = cols if spare is None else min(cols, laid.shape[1] + spare)
        logits, penalty = self._logits(batch["source"], cols, progress)
        return columns_loss(logits, laid, self.codec) + penalty

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, Tensor]:
        logits = self._logits(batch["source"], self.layer.cols)[0][:, 1:]
        return read_columns(logits, self.widths(batch["source"]) - 1, backwards=True)[:2]
