"""S2G-TextCNN, and the baselines that the paper sets beside it on stories."""

from typing import TYPE_CHECKING

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from gridseq.networks.batch import PAD
from gridseq.networks.grids import GridNetwork, GridOptions
from gridseq.networks.labels import Labeller, LabelOptions
from gridseq.networks.papers.recurrent import RecurrentOptions
from gridseq.nn.convolutions import TextCNN
from gridseq.nn.grid import write_grid
from gridseq.nn.positions import sinusoids
from gridseq.nn.transformer import Stack, UniversalStack, key_mask
from gridseq.recipes.schema import Depth, Width

if TYPE_CHECKING:
    from gridseq.models.codecs import Codec


class RecurrentLabelOptions(RecurrentOptions, LabelOptions):
    pass


class RecurrentLabeller(Labeller):
    Options = RecurrentLabelOptions

    def __init__(self, options: RecurrentLabelOptions, codec: Codec) -> None:
        super().__init__(options, codec)
        self.embed = nn.Embedding(codec.inputs.size, options.width)
        self.core = options.core()
        self.query = nn.Linear(options.width, options.width) if options.attention else None
        self.add_head(options, codec, options.width)

    def features(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, float]:
        real = source != PAD
        x = self.core(self.embed(source))[0]
        last = x[torch.arange(len(x), device=x.device), real.sum(1) - 1][:, None]
        if self.query:
            last = last + scaled_dot_product_attention(self.query(last), x, x, real[:, None])
        return last, 0.0


class AttentionOptions(LabelOptions):
    width: Width = 128
    heads: Depth = 4
    hidden: Width = 512
    layers: Depth = 2
    universal: bool = False
    ponder: float = Field(0.001, ge=0)


class TransformerLabeller(Labeller):
    Options = AttentionOptions

    def __init__(self, options: AttentionOptions, codec: Codec) -> None:
        super().__init__(options, codec)
        self.ponder, o = options.ponder, options
        self.embed = nn.Embedding(codec.inputs.size, o.width)
        self.stack = (UniversalStack if o.universal else Stack)(
            o.layers, o.width, o.heads, o.hidden
        )
        self.add_head(o, codec, o.width)

    def features(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, Tensor | float]:
        x, real = self.embed(source), source != PAD
        x = x + sinusoids(x.shape[1], x.shape[2], x.device)
        if isinstance(self.stack, Stack):
            return self.stack.first(x, key_mask(real)), 0.0
        x, cost = self.stack(x, key_mask(real))
        return x[:, :1], self.ponder * ((cost * real).sum(1) / real.sum(1)).mean()


class FilterOptions(LabelOptions):
    dim: Width = 128
    filters: Width = 128


class TextCNNLabeller(Labeller):
    Options = FilterOptions

    def __init__(self, options: FilterOptions, codec: Codec) -> None:
        super().__init__(options, codec)
        self.embed = nn.Embedding(codec.inputs.size, options.dim, padding_idx=PAD)
        self.filters = TextCNN(options.dim, options.filters, [(1, 2), (1, 3), (1, 4)])
        self.add_head(options, codec, 3 * options.filters)

    def features(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, float]:
        return self.filters(self.embed(source)[:, None], source != PAD)[:, None], 0.0


class GridFilterOptions(GridOptions, FilterOptions):
    rows: int = Field(4, ge=4, le=128)
    cols: int = Field(8, ge=4, le=8192)


class GridLabeller(GridNetwork, Labeller):
    """S2G-TextCNN."""

    Options = GridFilterOptions

    def __init__(self, options: GridFilterOptions, codec: Codec) -> None:
        super().__init__(options, codec)
        self.filters = TextCNN(options.dim, options.filters, [(2, 2), (3, 3), (4, 4)])
        self.add_head(options, codec, 3 * options.filters)

    def features(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, Tensor | float]:
        tokens, actions, penalty = self.act(source, progress)
        grid = write_grid(actions, tokens, self.layer.rows, self.layer.cols)
        return self.filters(grid)[:, None], penalty
