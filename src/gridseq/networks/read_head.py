"""read-head: a head that moves over the input, and copies from it or writes.

Each state has four tests: whether to stop at a place, go on from it, replace it, or insert before
it. A test is a logistic unit over the cues of a gap. A state's *gate* weighs the cues found
anywhere in the input, and makes the state likelier to be chosen. The loss is a description length,
in nats: that of the answers, plus a price for each cue in use and for spelling out each piece.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor, nn
from torch.nn.functional import pad, softplus

from gridseq.core.settings import Settings
from gridseq.networks.base import Network
from gridseq.networks.batch import END, FIRST_SYMBOL, Batch
from gridseq.networks.read_head_steps import line_up
from gridseq.networks.steps import Steps
from gridseq.nn.read_head import Controls, Emissions, Path, log_likelihood, sum_rows, walk

if TYPE_CHECKING:
    from gridseq.models.codecs.tape import TapeCodec

AS_IT_IS, UPPER, LOWER, TITLE = range(4)
SPELLING, MOST_SPELLING = 2.5, 5.5  # nats for each symbol of a piece, and for a whole one
CASE_PRICE, PAD_PRICE = 0.95, 0.985  # where both would do, a copy is as it is
RELAX_AT, RELAXED = 0.6, 0.1  # from this progress on, cues have this price: the tests sharpen
FORGET_FROM = 0.4  # from this progress on, entries have a price too, and unused ones fade
FAIR_FROM = 0.8  # until this progress, each start has its own prices for cues and pieces
MIXING = 0.75  # the extra share of the price that a state pays for writing several pieces
GATE_SCALE = 0.7  # below 1, a condition on the whole input is dearer than a test of a place
MOST_EXAMPLES = 50  # beyond this, more examples do not make cues cheaper
USUAL_AREA = 800  # input length times output length, to which the time for an example is due
SHARPNESS = 2.0  # the factor on all logits when answering
WHOLE = 8.0  # the logit for going on within a number, to which training leans
FIRST_WEIGHT, WEIGHT_SLOPE = -4.0, 3.0  # a cue's weights start small, and more so if it is dear


class Style(NamedTuple):
    """The logits with which a state starts."""

    tests: tuple[float, ...]
    """Stop, go on, replace, insert."""
    moves: tuple[float, ...]
    """Stay, right, left, from the start, from the end."""
    tables: tuple[float, ...]
    """Look a piece up by each of a place's keys, or write the state's own."""


WRITER = Style((-2.5, -3, 3, -4), (4, 0, 0, 0, 0), (-3, -3, -5, -4, -5, 0))
COPIER = Style((-2.5, 1, -3, -3), (0, 0, 0, 0, 0), (-3, -3, -3, -3, -3, 0))
RIGHTWARD = Style((2, -3, -4, -4), (-1, 1, -1, 0, -1), (-3, -3, -3, -3, -3, 0))
LEFTWARD = Style((2, -3, -4, -4), (-1, -1, 1, -1, 0), (-3, -3, -3, -3, -3, 0))


class ReadHeadOptions(Settings):
    states: int = Field(default=16, ge=2, le=64)
    chain: NonNegativeFloat = 3.0
    """How strongly each state starts out followed by the next. With 0, loops are as likely."""
    noise: NonNegativeFloat = 0.5
    """How much one start differs from another."""
    reluctance: NonNegativeFloat = 0.0
    """Early in training, a price in nats for each writing, so that copying is tried first."""
    lean: float = 0.0
    """How much searches start out rightward, or if negative, leftward."""
    toll: NonNegativeFloat = 0.0
    """The price in nats of a search, so that a constant is written, and not fetched."""
    inserting: float = 0.0
    """How much states start out inserting a piece before what they copy."""
    whole_numbers: NonNegativeFloat = 0.0
    """The price in nats of a state that stops or inserts within a number."""
    most_spelling: NonNegativeFloat = 25.0
    """Early in training, the highest price in nats of a piece. If it is low, a word that only one
    example has is looked up; but whole answers may be, where they could have been copied."""
    gates: bool = False
    sparsity: NonNegativeFloat = 0.3
    """The price in nats of a plain cue's weight of 1, early in training."""


class Writing(NamedTuple):
    """What the head gives at each step of its path, (B, L) each."""

    pieces: Tensor
    """The id of what it writes, or 0."""
    copies: Tensor
    """The id of what it then copies, or 0."""
    chances: Tensor


class ReadHead(Network):
    Options = ReadHeadOptions
    codecs = ("tape",)

    def __init__(self, options: ReadHeadOptions, codec: TapeCodec) -> None:
        super().__init__(options, codec)
        self.options, self.codec = options, codec
        self._make_states()
        self._make_pieces()

    def _keep(self, name: str, values: Tensor) -> Tensor:
        """A tensor that follows from the codec, and so is not saved."""
        self.register_buffer(name, values, persistent=False)
        return values

    def _noisy(self, logits: Tensor, scale: float = 1.0) -> nn.Parameter:
        return nn.Parameter(logits + scale * self.options.noise * torch.randn(logits.shape))

    def _make_states(self) -> None:
        states, chain = self.options.states, self.options.chain
        cycle = (COPIER, WRITER) if chain else (COPIER, LEFTWARD, RIGHTWARD, COPIER, WRITER)
        styles = [WRITER] + [cycle[k % len(cycle)] for k in range(states - 1)]
        tests, moves, tables = (torch.tensor(x).T.float() for x in zip(*styles, strict=True))
        tests[3] += self.options.inserting
        uses = [0] * 4 * states + [1] * states * self.options.gates  # tests, and then gates
        costs = torch.tensor([(0.0, 0.0), *self.codec.cue_costs])[:, uses]
        self.costs = self._keep("costs", costs)
        liking = (self.options.noise / 4 * torch.randn(len(costs), 1)).exp()
        self.own_costs = self._keep("own_costs", self.costs * liking)
        start = FIRST_WEIGHT - WEIGHT_SLOPE * (self.own_costs - 1) + 0.1 * torch.randn(costs.shape)
        # A weight is the difference of two softpluses, so that a large one grows the fastest.
        self.tests = nn.Parameter(start.repeat(2, 1, 1))
        self.bias = nn.Parameter(tests.flatten())
        self.wholeness = nn.Parameter(torch.zeros(states), self.options.whole_numbers > 0)
        ahead = torch.arange(states) - torch.arange(states)[:, None]
        follows = torch.where(ahead > 0, -(ahead - 1).clamp(max=4) / 2, -2.0)
        follows[:, 0] = -0.5
        self.follows = self._noisy(chain * follows)
        moves = moves + self.options.lean * torch.tensor([[0], [1], [-1], [1], [-1]])
        self.moves, self.tables = self._noisy(moves), self._noisy(tables)
        widths = len(self.codec.widths)
        cases = torch.tensor([2.0, 0, 0, 0] + [2.0] * widths)
        self.cases = self._noisy(cases[:, None].expand(-1, states))
        prices = torch.tensor([1.0] + [CASE_PRICE] * 3 + [PAD_PRICE] * widths)
        self.case_prices = self._keep("case_prices", prices[:, None])
        self.zero = self._keep("zero", torch.tensor(self.codec.ZERO))

    def _make_pieces(self) -> None:
        """Row 0 of each table of pieces or entries stands for none."""
        codec = self.codec
        sizes = torch.tensor([0, *map(len, codec.pieces)])
        counts = torch.tensor([1, *codec.piece_counts]).clamp(min=1)
        # Early and late in training. A piece's price is shared by the examples that use it.
        limits = torch.tensor([[self.options.most_spelling], [MOST_SPELLING]])
        spelling = (SPELLING * sizes).minimum(limits)
        prices = (-spelling / counts).exp() * (sizes > 0)
        self.piece_prices = self._keep("piece_prices", prices[..., None])
        # Writing starts with the pieces that copying cannot supply, and with punctuation.
        is_mark = torch.tensor([False, *(not str(piece[0]).isalnum() for piece in codec.pieces)])
        needs = torch.tensor([0, *codec.piece_needs]) + counts * torch.where(is_mark, 0.3, 0.02)
        self.writes = self._noisy(needs.log()[:, None].expand(-1, self.options.states), 2.0)

        keys, pieces, together = torch.tensor(codec.entries, dtype=torch.long).view(-1, 3).T
        surprise = together * (codec.examples / counts[pieces]).log()
        self.entries = nn.Parameter(surprise.clamp(max=4) + 0.3 * sizes[pieces].clamp(max=6))
        self.entry_keys = self._keep("entry_keys", keys)
        prices = pad((-spelling[:, pieces] / together).exp(), (1, 0))
        self.entry_prices = self._keep("entry_prices", prices)
        entry_at = torch.zeros(len(codec.known_keys) + 1, len(sizes), dtype=torch.long)
        entry_at[keys, pieces] = torch.arange(1, len(keys) + 1)
        self.entry_at = self._keep("entry_at", entry_at)

    def _read(self, batch: Batch, weights: Tensor, scale: float) -> tuple[Controls, Emissions]:
        """What the head needs, from the cues' weights (cues, 5 K), with logits times `scale`."""
        states = self.options.states
        tests, gates = weights.tensor_split([4 * states], 1)
        logits = sum_rows(tests, batch["cues"]).add_(self.bias).mul_(scale)  # (B, N + 1, 4 K)
        if self.options.whole_numbers:  # a state that copies goes on, and inserts nothing
            copying = (-logits.detach().chunk(4, 2)[2]).sigmoid_().roll(1, 1)
            whole = batch["mid_number"][..., None] * (scale * self.wholeness)
            logits[..., states : 2 * states].add_(whole * copying)
            logits[..., 3 * states :].sub_(whole)
        accept, go, replace, insert = logits.clamp_(-25, 15).sigmoid_().chunk(4, 2)
        inside = batch["inside"]
        real = torch.arange(inside.shape[1], device=inside.device) < batch["lengths"][:, None]
        accept = pad(accept[:, :-1, 1:] * real[..., None], (1, 0))
        go = go[:, 1:] * (inside & inside.roll(-1, 1))[..., None]
        follows = (scale * self.follows).softmax(1) + 1e-12
        moves, cases, tables, writes = (
            (scale * x).softmax(0) for x in (self.moves, self.cases, self.tables, self.writes)
        )
        moves = moves.expand(len(go), -1, -1)
        if self.options.gates:
            opened = GATE_SCALE * scale * (batch["present"] @ gates)  # (B, K)
            moves = moves * opened.clamp(-20, 20).exp()[:, None]
        odds = (scale * self.entries).clamp(max=30).exp()
        totals = odds.new_ones(len(self.entry_at)).index_add(0, self.entry_keys, odds)
        entries = pad(odds / totals[self.entry_keys], (1, 0))
        return Controls(batch["lengths"], accept, go, follows, moves), Emissions(
            batch["source"], batch["pads"], self.zero, batch["keys"], self.entry_at,
            replace[:, :-1], insert[:, :-1], cases, tables[:-1], tables[-1] * writes, entries,
        )  # fmt: skip

    def fresh_count(self, batch: int) -> int:
        """Where examples are many and long, a step takes fewer, and so about the same time."""
        if self.codec.examples < MOST_EXAMPLES:
            return min(batch, self.codec.examples)
        return min(batch, max(2, batch * USUAL_AREA // self.codec.mean_area))

    def loss(self, batch: Batch, progress: float) -> Tensor:
        plus, minus = softplus(self.tests)
        is_late = int(progress >= FAIR_FROM)
        willingness = math.exp(-self.options.reluctance * (progress < RELAX_AT))
        with torch.autocast(plus.device.type, enabled=False):
            controls, emissions = self._read(batch, plus - minus, scale=1.0)
            loyalty = (MIXING * self.writes.log_softmax(0)).exp()
            emissions = emissions._replace(
                cases=emissions.cases * self.case_prices,
                tables=emissions.tables * willingness,
                own=emissions.own * self.piece_prices[is_late] * loyalty * willingness,
                entries=emissions.entries * self.entry_prices[is_late],
            )
            total = log_likelihood(
                controls, emissions, batch["target"], batch["arcs"], self.options.toll
            )
            price = self.options.sparsity if progress < RELAX_AT else RELAXED
            costs = self.costs if is_late else self.own_costs
            penalty = price * costs.flatten().dot((plus + minus).flatten())
            if progress >= FORGET_FROM:
                penalty = penalty + RELAXED * softplus(self.entries).sum()
                lacking = (1 - self.wholeness / WHOLE).relu().sum()
                penalty = penalty + self.options.whole_numbers * lacking
        return penalty / min(self.codec.examples, MOST_EXAMPLES) - total / len(batch["lengths"])

    def _run(self, batch: Batch) -> tuple[Path, Writing]:
        plus, minus = softplus(self.tests)
        controls, emissions = self._read(batch, plus - minus, SHARPNESS)
        path = walk(controls, self.codec.answer_limits(batch["lengths"]))
        rows = torch.arange(len(path.places), device=plus.device)[:, None]
        at, states = (rows, path.places), path.states.clamp(min=0)
        copies, copy_chance = self._copy(batch, emissions, at, states)
        pieces, piece_chance = self._write(emissions, at, states)
        replace, insert = emissions.replace[*at, states], emissions.insert[*at, states]
        replaces, inserts, acts = replace > 0.5, insert > 0.5, path.states > 0
        before = torch.where(inserts, insert * piece_chance, 1 - insert)
        copied = (1 - replace) * before * copy_chance * path.place_chances
        chances = torch.where(replaces, replace * piece_chance, copied)
        return path, Writing(
            pieces * (acts & (replaces | inserts)) + END * (path.states == 0),
            copies * (acts & ~replaces),
            torch.where(acts, chances, 1) * path.state_chances,
        )

    def _copy(
        self, batch: Batch, emissions: Emissions, at: tuple[Tensor, Tensor], states: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The id (B, L) of each step's copy in the likeliest case, and that symbol's chance."""
        case = emissions.cases.argmax(0)[states]
        codes, pads = emissions.copies[at], emissions.pads[at]
        zeros = pads.gather(2, case[..., None])
        alike = (codes == codes.gather(2, case[..., None])) & (pads == zeros)
        case = torch.where(case > TITLE, AS_IT_IS, case)
        case = torch.where(case == TITLE, UPPER + batch["after_letter"][at], case)
        case = torch.where(zeros[..., 0] > 0, self.codec.UNKNOWN + zeros[..., 0], case)
        ids = self.codec.copy_ids(at[1], torch.where(batch["inside"][at], case, self.codec.UNKNOWN))
        return ids, (emissions.cases.T[states] * alike).sum(2)

    def _write(
        self, emissions: Emissions, at: tuple[Tensor, Tensor], states: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The id (B, L) of each step's piece from the likeliest table, and that piece's chance.

        Where the table has no entry for the key, the id says at which place.
        """
        entry_chance, entry_piece = emissions.entries[self.entry_at].max(1)
        entry_piece = entry_piece * (entry_chance > 0.5)
        own_chance, own_piece = emissions.own.max(0)
        keys = emissions.keys[at]
        pieces = torch.cat([entry_piece[keys], own_piece[states][..., None]], 2)
        looked_up = entry_chance[keys] * emissions.tables.T[states]
        chances = torch.cat([looked_up, own_chance[states][..., None]], 2)
        piece = pieces.gather(2, self.tables.argmax(0)[states][..., None])
        unknown = self.codec.copy_ids(at[1], self.codec.UNKNOWN)
        ids = torch.where(piece[..., 0] > 0, piece[..., 0] + FIRST_SYMBOL - 1, unknown)
        return ids, (chances * (pieces == piece)).sum(2)

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, Tensor]:
        pieces, copies, chances = self._run(batch)[1]
        return torch.stack([pieces, copies], 2).flatten(1), chances.clamp(min=1e-30).log().sum(1)

    def steps(self, batch: Batch, tokens: list[str]) -> Steps:
        path, writing = self._run(batch)
        ids = torch.stack([writing.pieces[0], writing.copies[0]], 1).flatten().tolist()
        is_looked_up = (self.tables.argmax(0) < len(self.tables) - 1)[path.states[0]].tolist()
        return line_up(self.codec, tokens[:-1], ids, path.places[0].tolist(), is_looked_up)
