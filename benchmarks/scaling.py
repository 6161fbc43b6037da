"""What ten times the length, cells or edges costs each family in prediction."""

from functools import partial
from random import Random

import torch

import gridseq
from benchmarks.timing import cpu_time, race, store
from gridseq.core.example import symbol_count
from gridseq.networks.batch import END
from gridseq.tasks import TASKS

# The recipe, its task, the steps to train for (or None for the bundled model), and two sizes.
CASES = [
    ("automaton", "parity", 100, 10_000, 100_000),
    ("pushdown", "brackets", 100, 3000, 30_000),
    ("stacks", "reverse", 20, 2000, 20_000),
    ("read-loops", "duplicate", 200, 2000, 20_000),
    ("s2g-scan", "addition", None, 5000, 50_000),
    ("s2g-systolic", "multiplication", None, 40, 400),
    ("ripple", "square-root", 20, 300, 3000),
    ("looped", "program", None, 300, 3000),
    ("coordinates", "transpose", None, 40, 126),
    ("local", "life", 100, 150, 474),
    ("sweeps", "running-sums", 100, 150, 474),
    ("lines", "gravity", 100, 100, 316),
    ("picks", "crop", 100, 150, 474),
    ("roles", "life", 20, 100, 316),
    ("trails", "maze", 400, 61, 193),
    ("messages", "bfs", 400, 3000, 23_500),
    ("looped", "independent-set", None, 19, 60),
    ("deduction", "sudoku", None, "6x6:14", "16x16:128"),
    ("many-stacks", "bucket-sort", 20, 2000, 20_000),
    ("read-head", "duplicate", 200, 2000, 20_000),
    ("messages", "enclosed", 400, 61, 193),
    ("looped", "life", 20, 50, 158),
    ("looped", "story", 20, 30, 300),
    ("looped", "story", 20, 199, 1999),
]
TEXT_MODELS = "s2g-cnn s2g-acnn transformer universal-transformer lstm lstm-attention rmc"
STORY_MODELS = "s2g-textcnn textcnn transformer universal-transformer lstm lstm-attention rmc"
PAPERS = [
    *((recipe, "addition", 2, 20, 200) for recipe in TEXT_MODELS.split()),
    *((recipe, "story", 2, 30, 300) for recipe in STORY_MODELS.split()),
    *((recipe, "transpose", 2, 3, 10) for recipe in ("transformer", "paper-transformer")),
]
LOOPED = ("local", "trails", "messages", "deduction", "looped")


def story(rng, size):
    people = rng.choices(["Ann", "Bo", "Cy", "Di"], k=size)
    places = rng.choices(["attic", "barn", "cellar", "dock"], k=size)
    moves = [f"{who} went to the {where}." for who, where in zip(people, places, strict=True)]
    return " ".join([*moves, f"Where is {people[-1]}?"]), places[-1]


def pair(task, size):
    if task == "story":
        return story(Random(0), size)
    record = next(iter(gridseq.generate(task, size, 1)))
    return record["input"], record["output"]


def model_of(recipe, task, steps):
    if steps is None:
        return gridseq.load(f"builtin:{task}", "cpu")
    rng = Random(0)
    if task == "story":
        pairs = [story(rng, rng.randint(1, 5)) for _ in range(1000)]
    else:
        examples = (TASKS[task].draw_training(rng, TASKS[task].sizes) for _ in range(1000))
        pairs = [(example.input, example.output) for example in examples]
    settings = {"variants": [{}], "retries": [], "hold_out": False, "validation": 10}
    model = gridseq.train(pairs, recipe=recipe, steps=steps, settings=settings, quiet=True)
    if recipe in ("stacks", "many-stacks", "ripple"):  # else they would end their answers at once
        model.network.head.bias.data[END] = -1e4
    return model


@torch.no_grad()
def count_units(model, value, answer):
    """What the work is counted in, and how many of those the input takes."""
    network, batch = model.network, model.encode([value])
    if model.kind.name not in ("text", "story") and model.config.recipe.name in LOOPED:
        return "loop", len(network.trace(batch)["loops"])
    if model.kind.name == "story":
        return "answer", 1
    if model.kind.name == "text" and model.config.recipe.name in TEXT_MODELS.split():
        return "symbol written", network.answer(batch)[0].shape[1]
    return "output symbol", symbol_count(answer)


def row(recipe, task, steps, *sizes):
    model = model_of(recipe, task, steps)
    inputs, answers = zip(*(pair(task, size) for size in sizes), strict=True)
    inputs = [model.accept(value) for value in inputs]
    runs = {number: partial(model.run, [value]) for number, value in enumerate(inputs)}
    seconds = race(runs, rounds=3, least=0.1, clock=cpu_time)
    (unit, fewer), (_, more) = map(partial(count_units, model), inputs, answers, strict=True)
    return {
        "recipe": recipe,
        "task, sizes": f"{task}, {sizes[0]} and {sizes[1]}",
        "input, times larger": symbol_count(inputs[1]) / symbol_count(inputs[0]),
        "the larger, ms": 1e3 * seconds[1],
        "times longer": seconds[1] / seconds[0],
        "for each": unit,
        "times longer for each": seconds[1] / more / (seconds[0] / fewer),
    }


def main():
    store("scaling", [row(*case) for case in CASES])
    store("scaling_papers", [row(*case) for case in PAPERS])
