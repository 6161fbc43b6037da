"""A model that answers only what the evidence supports."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pydantic import Field

from gridseq.core.errors import GridseqError
from gridseq.core.example import Example, Value, symbol_count
from gridseq.core.settings import Settings
from gridseq.evaluation.confidence import ConfidenceBar
from gridseq.evaluation.form import Form
from gridseq.evaluation.patterns import checksum, shape
from gridseq.evaluation.scoring import Outcome, judge
from gridseq.evaluation.verdict import NOT_LEARNED, SEEN_ONLY, UNTESTED, Verdict
from gridseq.evaluation.voting import majority, vote
from gridseq.kinds.matrix import to_digits
from gridseq.models.batching import cut
from gridseq.models.predictor import Prediction, Predictor

CHUNK_ROWS, CHUNK_SYMBOLS = 4096, 2_000_000  # the most that streaming holds at a time


class Evidence(Settings):
    """The contents of evidence.json."""

    verdict: Verdict
    bar: ConfidenceBar = Field(default_factory=ConfidenceBar)
    form: Form = Field(default_factory=Form)
    witnesses: int = 0
    says: list[float] = []
    """The weight of each witness's vote, where the model's own is 1. If empty, all must agree."""
    marks: dict[str, int] = {}
    """Those that all of a few examples have equally often. See `voting.majority`."""
    doubted: list[int] = []
    """Checksums of the input shapes that occur only in examples which the model gets wrong."""


class GuardedPredictor(Predictor):
    evidence: Evidence
    witnesses: Sequence[Predictor] = ()
    """Other starts that fit the examples, where held-out ones are too few or too small."""

    def attempt(self, examples: Sequence[Example], quick: bool = False) -> list[Prediction]:
        """A jury's answers are those of its vote. Its starts take each batch in turn."""
        if not self._has_jury:
            return super().attempt(examples, quick)
        answers: dict[int, Prediction] = {}
        lengths = [1 + symbol_count(example.input or "") for example in examples]
        for group in cut(lengths, self.config.recipe.training.tokens):
            answers.update(zip(group, self._vote([examples[i] for i in group], quick), strict=True))
        return [answers[index] for index in range(len(examples))]

    def _vote(self, examples: Sequence[Example], quick: bool) -> list[Prediction]:
        own = super().attempt(examples, quick)
        taken = [each for each in own if each.accepted]
        needed = [majority(each.input, self.evidence.marks) for each in taken]
        voted = iter(vote(taken, self.witnesses, self.evidence.says, needed))
        return [next(voted) if each.accepted else each for each in own]

    @property
    def _has_jury(self) -> bool:
        return bool(self.witnesses and self.evidence.says)

    def speaker(self, value: Value) -> tuple[Predictor, str]:
        """The first start that gives the model's answer to an input, and the jury's doubt."""
        if not self._has_jury:
            return self, ""
        (voted,) = self.attempt([Example(self.accept(value))])
        starts = self, *self.witnesses
        agreeing = (start for start in starts if start.run([voted.input])[0].output == voted.output)
        return next(agreeing), voted.doubt

    def objections(self, predictions: Sequence[Prediction]) -> list[str]:
        """For each answer, why it must be withheld, or "" if it need not be."""
        reasons = [each.error or self._objection(each) or each.doubt for each in predictions]
        if self.witnesses and not self._has_jury:  # then all must agree
            left = [index for index, reason in enumerate(reasons) if not reason]
            own, says = [replace(predictions[n]) for n in left], [1.0] * len(self.witnesses)
            votes = vote(own, self.witnesses, says, needed=[1.0] * len(own))
            for index, voted in zip(left, votes, strict=True):
                reasons[index] = voted.doubt
        return reasons

    def _objection(self, prediction: Prediction) -> str:
        value, evidence = prediction.input, self.evidence
        prediction.size = self.size_of(value)
        if self.is_valid(value, prediction.output) is False:
            return "the checker finds the answer invalid"
        if self.kind.has_checker:  # its word is proof
            return ""
        if reason := self._uncovered(prediction.size):
            return reason
        if breach := evidence.form.breach(self.kind, value):
            return f"the input has an unfamiliar form: {breach}"
        if evidence.doubted and checksum(shape(value)) in evidence.doubted:
            return "the only example of its form does not fit the rule"
        if self.task and (reason := self.task.objection(value, prediction.output)):
            return reason
        if not prediction.settled:
            return "the network did not settle"
        if not evidence.bar.passes(prediction):
            return f"at a confidence of {prediction.confidence:.4g}, answers are too often wrong"
        return ""

    def _uncovered(self, size: int) -> str:
        verdict, sizes = self.evidence.verdict, self.config.trained_sizes
        if verdict.level == NOT_LEARNED:
            return "the model has not learned the rule"
        if verdict.level == UNTESTED and not self.witnesses:
            return "the model is untested"
        covered = self.has_seen(size) or sizes[-1] < size <= (verdict.sure_up_to or 0)
        if verdict.level == SEEN_ONLY and self.kind.size_matters and not covered:
            span = f"{sizes[0]}-{sizes[-1]}" if len(sizes) > 1 else sizes[0]
            return f"the rule holds at seen sizes only ({self.unit}: {span}), and this has {size}"
        return ""

    def mark_answered(self, outcomes: list[Outcome]) -> list[Outcome]:
        reasons = self.objections([outcome.prediction for outcome in outcomes])
        for outcome, reason in zip(outcomes, reasons, strict=True):
            outcome.answered = not reason
        return outcomes

    def judge(self, examples: Sequence[Example]) -> list[Outcome]:
        """Mark every guess, and whether it would be withheld."""
        return self.mark_answered(judge(self, examples))

    def stream(
        self, examples: Iterable[Example], rows: int = CHUNK_ROWS, guess: bool = False
    ) -> Iterator[Prediction]:
        """One prediction for each example, in order and in flat memory.

        A bad row gets an error. So does a withheld one, unless `guess` asks for every answer.
        """
        chunk: list[Example] = []
        symbols = 0
        try:
            for example in examples:
                chunk.append(example)
                symbols += symbol_count(example.input or "")
                if len(chunk) >= rows or symbols >= CHUNK_SYMBOLS:
                    full, chunk, symbols = chunk, [], 0
                    yield from self._answer(full, guess)
        except GridseqError:  # the file broke off: the rows before that still get their answers
            yield from self._answer(chunk, guess)
            raise
        yield from self._answer(chunk, guess)

    def _answer(self, examples: list[Example], guess: bool) -> Iterator[Prediction]:
        results = self.attempt([example for example in examples if not example.blank])
        answers = zip(results, self.objections(results), strict=True)
        for example in examples:
            if example.blank:
                yield Prediction(example.input)
                continue
            result, reason = next(answers)
            if not result.error:
                self._annotate(result, example)
                if reason and guess:
                    result.flags.append(reason)
                elif reason:
                    result.guess, result.output = result.output, None
                    result.extras, result.flags = {}, []
                    result.error = f"withheld: {reason}"
            if result.error:
                result.error = f"{example.where}: {result.error}"
            result.input = example.input
            yield result

    def _annotate(self, result: Prediction, example: Example) -> None:
        config, size = self.config, result.size
        if size > config.largest_scored and self.kind.size_matters:
            result.flags.append(
                f"size {size} is larger than any the model was scored on ({config.largest_scored})"
            )
        if config.kind == "graph":
            names = example.names or list(range(size))
            result.extras = {"nodes": names} if example.names else {}
            result.extras |= self.task.describe(names, result.output) if self.task else {}
        elif example.names:
            result.extras = {"nodes": example.names}
        result.output = self.kind.as_written(example.input, result.output)
        if config.digit_strings and isinstance(example.input, str):
            result.output = to_digits(result.output)
