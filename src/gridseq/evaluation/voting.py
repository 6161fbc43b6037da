"""Where examples are few, the starts that fit them vote on each answer."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from gridseq.core.example import Example, Value, key_of
from gridseq.models.predictor import Prediction, Predictor

MAJORITY, ODD_MAJORITY = 0.55, 0.8
"""The share of a weighted vote that an answer needs, and that one for an odd input needs."""
CONFIDENCE_POWER, LEAST_CONFIDENCE = 6, 0.05
"""A start that is unsure of an answer tends to have met a cue that the examples left open."""


def steady_marks(inputs: Sequence[Value]) -> dict[str, int]:
    """The spaces and punctuation that every text has equally often, and how often."""
    marks = Counter(inputs[0]).items() if isinstance(inputs[0], str) else ()
    return {m: n for m, n in marks if not m.isalnum() and all(x.count(m) == n for x in inputs)}


def majority(value: Value, marks: dict[str, int]) -> float:
    """An input with more or fewer of the `steady_marks` is odd: the examples say little of it."""
    return ODD_MAJORITY if any(value.count(m) != n for m, n in marks.items()) else MAJORITY


class Ballot:
    """The votes on one input. Starts that have no answer vote together, for giving none."""

    __slots__ = "cast", "needed", "weights"

    def __init__(self, needed: float) -> None:
        self.needed = needed
        self.cast: list[Prediction] = []
        self.weights: dict[str | None, float] = defaultdict(float)

    def add(self, prediction: Prediction, say: float) -> None:
        confidence = 1.0 if prediction.error else prediction.confidence or 0.0
        self.weights[_choice(prediction)] += (
            say * max(confidence, LEAST_CONFIDENCE) ** CONFIDENCE_POWER
        )
        self.cast.append(prediction)

    def is_won(self, unasked: float = 0.0) -> bool:
        """Whether two starts back an answer, and it stands if all `unasked` weight opposes it."""
        leader = max(self.weights, key=self.weights.__getitem__)
        enough = self.needed * (sum(self.weights.values()) + unasked)
        return self.weights[leader] >= enough and len(self._backers(leader)) > 1

    def result(self) -> Prediction:
        """The leading answer, from the first start that gives it. It has a `doubt` if it lost."""
        is_won = self.is_won()
        choices = [choice for choice in self.weights if is_won or choice is not None]
        backers = self._backers(max(choices, key=self.weights.__getitem__, default=None))
        prediction = self.cast[backers[0]]
        if not is_won:
            others = [number for number in range(len(self.cast)) if number not in backers]
            ours, theirs = (", ".join(str(n + 1) for n in side) for side in (backers, others))
            unknown = [each.error for each in self.cast if each.error]
            dispute = f"starts that fit the examples disagree on it ({ours} against {theirs})"
            prediction.doubt = unknown[0] if len(unknown) > len(others) / 2 else dispute
        return prediction

    def _backers(self, choice: str | None) -> list[int]:
        return [number for number, each in enumerate(self.cast) if _choice(each) == choice]


def vote(
    own: Sequence[Prediction],
    witnesses: Sequence[Predictor],
    says: Sequence[float],
    needed: Sequence[float],
) -> list[Prediction]:
    """The vote's answer for each of a model's `own`, which has a say of 1 and `needed` a share.

    A witness is asked only while it could still change the outcome.
    """
    ballots = undecided = list(map(Ballot, needed))
    for ballot, prediction in zip(ballots, own, strict=True):
        ballot.add(prediction, 1.0)
    for index, (witness, say) in enumerate(zip(witnesses, says, strict=True)):
        if not undecided:
            break
        others = witness.attempt([Example(ballot.cast[0].input) for ballot in undecided])
        for ballot, other in zip(undecided, others, strict=True):
            ballot.add(other, say)
        unasked = sum(says[index + 1 :])
        undecided = [ballot for ballot in undecided if not ballot.is_won(unasked)]
    return [ballot.result() for ballot in ballots]


def _choice(prediction: Prediction) -> str | None:
    return None if prediction.error else key_of(prediction.output)
