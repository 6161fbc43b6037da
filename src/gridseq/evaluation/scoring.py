"""Marking a model's own answers, and gathering the marks by size."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from statistics import fmean

from gridseq.core.example import Example, Value, cells, is_matrix, shape_of, symbol_count
from gridseq.evaluation.scores import Evaluation, Mistake, Score
from gridseq.evaluation.statistics import auroc, wilson
from gridseq.models.predictor import Prediction, Predictor

FAILED_ERROR = 0.05  # where data is several tasks, one with more error than this has failed
MOST_BANDS, MOST_GRID_BANDS = 6, 40
MISTAKES_A_ROW, MISTAKE_SYMBOLS = 2, 1000
MOST_NAMED = 20


@dataclass(slots=True)
class Outcome:
    example: Example
    prediction: Prediction
    exact: bool
    cell: float | None
    marks: dict[str, bool]
    answered: bool | None = None
    """Whether `predict` would give the answer. None before the model has a verdict."""


def judge(model: Predictor, examples: Sequence[Example], quick: bool = False) -> list[Outcome]:
    """Answer and mark each example. One without a label is right if the checker accepts it."""
    outcomes = []
    for example, prediction in zip(examples, model.attempt(examples, quick), strict=True):
        answer, label = prediction.output, example.output
        marks = {} if answer is None else _marks(model, example, answer)
        if label is None:
            exact, cell = marks.get("valid", False), None
        else:
            cell = 1.0 if answer == label else _cell_accuracy(model, answer, label)
            exact = answer == label or (cell == 1 and _is_partial(answer, label))
        outcomes.append(Outcome(example, prediction, exact, cell, marks))
    return outcomes


def _is_partial(answer: Value, label: Value) -> bool:
    """Whether the label is of the answer's sort, and leaves some nodes open."""
    return type(answer) is type(label) and not isinstance(label, str) and None in list(cells(label))


def _marks(model: Predictor, example: Example, answer: Value) -> dict[str, bool]:
    valid = model.is_valid(example.input, answer)
    marks = {} if valid is None else {"valid": valid}
    return marks | (model.task.marks(example, answer) if model.task else {})


def _cell_accuracy(model: Predictor, answer: Value, label: Value) -> float:
    if answer is None or (is_matrix(label) and shape_of(answer) != shape_of(label)):
        return 0.0
    got, expected = model.output_tokens(answer), model.output_tokens(label)
    right = sum(a == b for a, b in zip(got, expected, strict=False))
    return right / max(max(len(got), len(expected)) - expected.count(None), 1)


def forced_cell_accuracy(model: Predictor, examples: Sequence[Example]) -> float:
    """Accuracy per cell under teacher forcing, where one mistake cannot lead to the next."""
    pairs = zip(model.run_forced(examples), examples, strict=True)
    return fmean(_cell_accuracy(model, answer, example.output) for answer, example in pairs)


def summarise(
    outcomes: Sequence[Outcome], name: str = "", sizes: Sequence[int] = (0,), seen: bool = True
) -> Score:
    right = [o.prediction.confidence or 0.0 for o in outcomes if o.exact]
    wrong = [o.prediction.confidence or 0.0 for o in outcomes if not o.exact]
    groups: dict[str, list[bool]] = defaultdict(list)
    for outcome in outcomes:
        for group in outcome.example.groups:
            groups[group].append(outcome.exact)
    labelled = [o.cell for o in outcomes if o.cell is not None]
    given = [o.exact for o in outcomes if o.answered]
    marks = dict.fromkeys(key for o in outcomes for key in o.marks)
    low, high = wilson(len(right), len(outcomes))
    return Score(
        name=name,
        size=max(sizes),
        smallest=min(sizes),
        seen=seen,
        count=len(outcomes),
        exact=len(right) / len(outcomes),
        low=low,
        high=high,
        cell=fmean(labelled) if labelled else None,
        confidence=fmean(right + wrong),
        auroc=auroc(right, wrong),
        answered=None if outcomes[0].answered is None else len(given) / len(outcomes),
        precision=fmean(given) if given else None,
        marks={key: fmean(o.marks.get(key, False) for o in outcomes) for key in marks},
        groups={group: fmean(results) for group, results in groups.items()},
    )


def score_by_size(model: Predictor, outcomes: Sequence[Outcome], title: str = "") -> Evaluation:
    """A row for each size, or each band where sizes are many. No band mixes seen and unseen."""
    by_size: dict[int, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        by_size[outcome.example.size].append(outcome)
    one_each = model.kind.is_grid and model.kind.size_matters
    step, rows = ceil(len(by_size) / (MOST_GRID_BANDS if one_each else MOST_BANDS)), []
    for seen, alike in groupby(sorted(by_size), model.has_seen):
        sizes = list(alike)
        for band in (sizes[start : start + step] for start in range(0, len(sizes), step)):
            name = f"{band[0]}-{band[-1]}" if len(band) > 1 else str(band[0])
            members = [outcome for size in band for outcome in by_size[size]]
            rows.append((summarise(members, name, band, seen), members))
    evaluation = _collect(model, rows, total="all" if len(rows) > 1 else "")
    evaluation.title = title
    if groups := evaluation.overall.groups:
        names = sorted(groups, key=lambda name: (len(name), name))
        evaluation.tasks = {name: 1 - groups[name] for name in names}
        evaluation.mean_error = fmean(evaluation.tasks.values())
        evaluation.failed_tasks = sum(e > FAILED_ERROR + 1e-9 for e in evaluation.tasks.values())
    return evaluation


def score_sets(model: Predictor, sets: Mapping[str, tuple[int, Sequence[Outcome]]]) -> Evaluation:
    """A row for each named set of (size, outcomes)."""
    rows = [
        (summarise(outcomes, name, [size], model.has_seen(size)), outcomes)
        for name, (size, outcomes) in sets.items()
    ]
    return _collect(model, rows, total="")


def _collect(
    model: Predictor, rows: Sequence[tuple[Score, Sequence[Outcome]]], total: str
) -> Evaluation:
    results = [score for score, _ in rows]
    everything = [outcome for _, outcomes in rows for outcome in outcomes]
    sizes = [size for score in results for size in (score.smallest, score.size)]
    refused = [o for o in everything if not o.prediction.accepted]
    return Evaluation(
        unit=model.unit,
        results=results,
        overall=summarise(everything, total, sizes, seen=all(score.seen for score in results)),
        mistakes=[mistake for _, outcomes in rows for mistake in _mistakes(outcomes)],
        refused=[f"{o.example.where}: {o.prediction.error}" for o in refused[:MOST_NAMED]],
        refused_count=len(refused),
    )


def _mistakes(outcomes: Sequence[Outcome]) -> list[Mistake]:
    """The first wrong answers that are small enough to show."""
    wrong = [o for o in outcomes if not o.exact]
    small = [o for o in wrong if symbol_count(o.example.input) <= MISTAKE_SYMBOLS]
    return [
        Mistake(
            input=o.example.input,
            expected=o.example.output,
            output=o.prediction.output,
            confidence=o.prediction.confidence,
        )
        for o in small[:MISTAKES_A_ROW]
    ]
