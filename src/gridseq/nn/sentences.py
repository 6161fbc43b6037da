"""A token a sentence, with one attention block looped over them."""

import torch
from torch import Tensor, nn

from gridseq.nn.transformer import Layer

PLACES = 16  # later words of a sentence share the last place
NEAR = 4  # sentences up to this far apart have a bias for each distance


class SentenceLoop(nn.Module):
    """Sentences are linked by their order and by the words that they share.

    A sentence's token sums its words, each weighted by its place and by where the question has
    the same word. Attention between two sentences is biased by their distance, and by learned
    gates on each word that both contain. The same place in the story is never special, so
    stories may be of any length.
    """

    def __init__(self, vocabulary: int, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.heads = heads
        self.words = nn.Embedding(vocabulary, width, padding_idx=0)
        self.places = nn.Embedding(PLACES, width)
        self.asked = nn.Embedding(PLACES + 1, width, padding_idx=0)
        self.read = nn.Linear(width, width)
        self.question = nn.Linear(width, width)
        self.gates = nn.Linear(width, 2 * heads)
        self.time = nn.Parameter(torch.zeros(2 * NEAR + 1, heads))
        self.slope = nn.Parameter(torch.linspace(0, 2, heads))
        self.layer = Layer(width, heads, hidden)
        self.norm = nn.LayerNorm(width)

    def prepare(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Word ids (B, S, L) -> tokens (B, S, D) and attention biases (B, heads, S, S).

        The question is sentence 0, the story follows from its last sentence back, and 0 pads.
        """
        batch, count, length = words.shape
        real = words > 0
        place = torch.arange(length, device=words.device).clamp(max=PLACES - 1)
        asked = ((words[..., None] == words[:, :1, None]) * (place + 1)).amax(-1) * real
        each = self.words(words) * (1 + 0.5 * self.places(place)) + self.asked(asked)
        each = each + self.places(place)
        tokens = self.read((each.relu() * real[..., None]).sum(2) / 4)
        tokens = tokens + self.question(tokens[:, :1])

        # Gates gathered by word: their product sums over the words that two sentences share.
        gates = (self.gates(each) * real[..., None]).permute(0, 3, 1, 2)  # (B, 2 heads, S, L)
        slots = _word_slots(words.flatten(1)).view(batch, 1, count, length).expand_as(gates)
        distinct = min(self.words.num_embeddings, count * length)
        by_word = gates.new_zeros(*gates.shape[:3], distinct).scatter_add(3, slots, gates)
        shared = by_word[:, : self.heads] @ by_word[:, self.heads :].mT

        apart = torch.arange(1 - count, count, device=words.device)  # positive for an earlier key
        time = self.time[apart.clamp(-NEAR, NEAR) + NEAR]
        time = time - self.slope * apart.abs().log1p()[..., None]
        time = time.T.contiguous().unfold(1, count, 1).flip(1)  # (heads, query, key)
        padding = torch.where(real.any(2), 0.0, -torch.inf)[:, None, None]
        return tokens, (shared + time).add_(padding)

    def forward(self, state: Tensor, tokens: Tensor, bias: Tensor) -> Tensor:
        """One loop: (B, S, D) -> (B, S, D)."""
        result: Tensor = self.norm(self.layer(state + tokens, bias.to(tokens.dtype)))
        return result


def _word_slots(words: Tensor) -> Tensor:
    """Ids (B, N) renumbered from 0 within each row, equal words alike."""
    ordered, order = words.sort(1)
    fresh = ordered.diff(dim=1, prepend=ordered[:, :1]) != 0
    return torch.empty_like(words).scatter(1, order, fresh.cumsum(1))
