"""A network maps a codec's tensors to answers. This is all that the training loop knows of it."""

from typing import TYPE_CHECKING, Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gridseq.core.example import Value
from gridseq.core.limits import WHOLE_TEXT_LENGTH
from gridseq.core.settings import Settings
from gridseq.networks.batch import FILL, PAD, Batch
from gridseq.networks.steps import Steps

if TYPE_CHECKING:
    from gridseq.models.codecs import Codec


class Network(nn.Module):
    """Subclasses take `(options, codec)`, and write `loss` and `answer`."""

    Options: ClassVar[type[Settings]] = Settings
    """The schema of the recipe's [network] table."""
    codecs: ClassVar[tuple[str, ...]] = ()
    """The codecs that it works with; empty for any."""
    longest: int = WHOLE_TEXT_LENGTH
    """The most characters or items in a text that it takes."""
    batches_at_once: ClassVar[int] = 1
    """How many times `training.tokens` it answers in one pass."""

    def __init__(self, options: Any, codec: Codec) -> None:
        super().__init__()

    def loss(self, batch: Batch, progress: float) -> Tensor:
        """The mean loss of the batch's examples. `progress` runs from 0 to 1 over the training."""
        raise NotImplementedError

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, ...]:
        """Ids for the codec to decode (B, ...), and each answer's log-probability (B,).

        A network that runs until it settles adds whether it did (B,).
        With `quick`, as in the checks during training, a network may think for less long.
        """
        raise NotImplementedError

    def forced(self, batch: Batch) -> Tensor:
        """Ids as `answer` gives them, but with each chosen after the `target`'s own before it.

        Only the matrix tables' teacher-forced scores use this. A network for matrices overrides it
        if it reads what it has written.
        """
        return self.answer(batch)[0]

    def forward(self, batch: Batch, progress: float) -> Tensor:
        return self.loss(batch, progress)

    def check(self, value: Value) -> None:
        """Raise if the network cannot take this input."""

    def trace(self, batch: Batch) -> dict[str, Tensor]:
        """For `explain`, on one example: `actions` (T, 3) with `grid` (rows, cols) of token
        numbers from 1; `attention` (T, S); or `loops` (K, ...) of ids.
        """
        return {}

    def steps(self, batch: Batch, tokens: list[str]) -> Steps | None:
        """For `explain`, on one text: a table of steps. `tokens` spell its `source`."""
        return None

    def rates(self) -> dict[str, float]:
        """Learning-rate factors, by the start of a parameter's name. These parameters use Adam."""
        return {}

    def fresh_count(self, batch: int) -> int:
        """How many fresh examples the next step needs to fill a batch."""
        return batch

    def get_carried_state(self) -> dict[str, Tensor]:
        """State kept between steps, for a checkpoint."""
        return {}

    def set_carried_state(self, state: dict[str, Tensor]) -> None:
        """Take back what `carried` gave."""


def answer_loss(logits: Tensor, target: Tensor, smoothing: float = 0.0) -> Tensor:
    """logits (B, ..., V), target (B, ...) -> each example's mean loss on its real tokens (B,)."""
    losses = cross_entropy(
        logits.float().flatten(0, -2),
        target.flatten(),
        ignore_index=PAD,
        reduction="none",
        label_smoothing=smoothing,
    )
    return losses.view(len(target), -1).sum(1) / (target != PAD).flatten(1).sum(1)


def only_symbols(logits: Tensor, first: int) -> Tensor:
    """Rule out the ids below `first`, which are not answers."""
    return logits - 1e4 * (torch.arange(logits.shape[-1], device=logits.device) < first)


def answer_head(head: nn.Linear, gain: float = 1.0) -> tuple[Tensor, Tensor]:
    """A head's matrix times `gain`, and its bias. Ids that no text has are ruled out."""
    ids = torch.arange(head.out_features, device=head.bias.device)
    return gain * head.weight, head.bias - 1e4 * ((ids == PAD) | (ids == FILL))


def choose(logits: Tensor) -> tuple[Tensor, Tensor]:
    """logits (..., V) -> the best ids (...), and their log-probabilities (...)."""
    scores, ids = logits.float().log_softmax(-1).max(-1)
    return ids, scores
