"""How confident an answer must be, as held-out examples show."""

import math
from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean

from gridseq.core.example import symbol_count
from gridseq.core.settings import Settings
from gridseq.evaluation.scoring import Outcome
from gridseq.models.predictor import Prediction

ERROR_AIM = 0.005  # half of the one in a hundred that is promised, as a margin for sampling
EVEN_ODDS = math.log(2)


class ConfidenceBar(Settings):
    """Doubt is minus the log of an answer's confidence."""

    most_doubt: float = EVEN_ODDS
    length: int = 0
    """Symbols in the longest answer that set the bar."""
    doubt_per_symbol: float = 0.0
    """The allowance for each further symbol: even a right answer loses confidence as it grows."""

    def passes(self, prediction: Prediction) -> bool:
        if prediction.output is None:
            return False
        further = max(0, symbol_count(prediction.output) - self.length)
        return -prediction.log_probability <= self.most_doubt + further * self.doubt_per_symbol


def set_bar(samples: Sequence[Sequence[Outcome]]) -> ConfidenceBar:
    """The lowest bar that holds on each sample of held-out answers."""
    right = [o.prediction for sample in samples for o in sample if o.exact]
    if not right:
        return ConfidenceBar(most_doubt=-1.0)
    usual = fmean(
        min(-p.log_probability, EVEN_ODDS) / max(1, symbol_count(p.output)) for p in right
    )
    return ConfidenceBar(
        most_doubt=min(_most_doubt(sample) for sample in samples if sample),
        length=max(symbol_count(p.output) for p in right),
        doubt_per_symbol=usual,
    )


def _most_doubt(outcomes: Sequence[Outcome]) -> float:
    ranked = sorted(outcomes, key=lambda o: (-o.prediction.log_probability, o.exact))
    doubts = [-outcome.prediction.log_probability for outcome in ranked]
    errors = [0, *accumulate(not outcome.exact for outcome in ranked)]  # among the first n
    allowed = [
        n
        for n, wrong in enumerate(errors)
        if (wrong <= ERROR_AIM * n or (wrong == 1 and n >= 100))
        and (n in (0, len(doubts)) or doubts[n - 1] < doubts[n])  # a bar cannot split a tie
    ]
    given = max(allowed, key=lambda n: n - 2 * errors[n])  # no tail that is mostly wrong
    if given == 0:
        return -1.0
    if given == len(ranked):  # nothing speaks against less confident answers, down to even odds
        return max(doubts[-1], EVEN_ODDS)
    return max(doubts[given - 1], min(EVEN_ODDS, (doubts[given - 1] + doubts[given]) / 2))
