"""The candidates that recipes offer. No code here looks at what the data means."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gridseq.core.errors import GridseqError
from gridseq.recipes import Recipe, load_recipe, offered_recipes, revise
from gridseq.selection.readings import Reading
from gridseq.tasks import Task
from gridseq.training.request import Request


@dataclass
class Offer:
    name: str
    """Its own, in one race. The seed of its weights follows from it."""
    recipe: Recipe
    reading: int = 0


def make_offers(readings: Sequence[Reading], task: Task | None, request: Request) -> list[Offer]:
    """In the order in which they run. Any that the request does not suit is left out."""
    placed: list[tuple[tuple[bool, int], Offer]] = []
    refusals: list[GridseqError] = []
    for number, reading in enumerate(readings):
        for name in _recipe_names(reading.kind, task, request):
            base = load_recipe(name, reading.kind, task.name if task else None, request.scale)
            base = revise(base, {k: v for k, v in request.settings.items() if k in _LISTS})
            known = task is not None and (request.recipe or task.recipe)
            variants = base.variants[:1] if known else base.variants
            for index, changes in enumerate([*variants, *base.retries]):
                try:
                    recipe = request.apply(revise(base, {**changes, **reading.settings}))
                except GridseqError as error:
                    refusals.append(error)
                    continue
                is_retry = index >= len(variants)
                if not (is_retry and number):  # a second reading gets no second starts
                    label = ", ".join(filter(None, [base.name, *_words(changes), reading.name]))
                    place = is_retry, _order(recipe, request)
                    placed.append((place, Offer(label, recipe, number)))
    if not placed:
        raise refusals[0]
    offers = [offer for _, offer in sorted(placed, key=lambda pair: pair[0])]
    _number_repeats(offers)
    return offers


_LISTS = ("variants", "retries")


def _order(recipe: Recipe, request: Request) -> int:
    return (not request.has_budget and recipe.unhurried_order) or recipe.race_order or 0


def _recipe_names(kind: str, task: Task | None, request: Request) -> list[str]:
    if request.recipe:
        return [request.recipe]
    names = [task.recipe] if task and task.recipe else offered_recipes(kind)
    if request.order and not any(load_recipe(name, kind).codec.get("order") for name in names):
        return ["transformer"]  # the recipe that --order applies to
    return names


def _words(changes: Mapping[str, Any]) -> list[str]:
    """A variant's changes, for its name."""
    keys = {key.rpartition(".")[2]: value for key, value in changes.items() if key != "race_order"}
    return [key if value is True else f"{key}={value}" for key, value in keys.items()]


def _number_repeats(offers: Sequence[Offer]) -> None:
    starts: Counter[str] = Counter()
    for offer in offers:
        starts[offer.name] += 1
        if starts[offer.name] > 1:
            offer.name += f", start {starts[offer.name]}"
