"""A training step of each recipe, on small and large examples. The command runs the same loop."""

from benchmarks.steps import Stepper
from benchmarks.timing import race, store
from gridseq.recipes import recipe_files
from gridseq.selection.candidates import Unsuited
from tests.helpers import stories


def long_stories(parts):
    told = stories(200 * parts)
    groups = (told[n : n + parts] for n in range(0, len(told), parts))
    return [(" ".join(story for story, _ in group), group[-1][1]) for group in groups]


# For each kind of data: the source and size of a small case, then of a large one.
CASES = {
    "matrix": [("transpose", 6), ("transpose", 20)],
    "graph": [("independent-set", 8), ("independent-set", 16)],
    "attributed-graph": [("bfs", 8), ("bfs", 16)],
    "sudoku": [("sudoku", 50), ("sudoku", 30)],
    "text": [("addition", 3), ("addition", 20)],
    "story": [(long_stories(1), None), (long_stories(8), None)],
}


def measure(kind, recipe):
    row = {"data": kind, "recipe": recipe}
    for label, (source, size) in zip(("small", "large"), CASES[kind], strict=True):
        try:
            ours = Stepper(source, recipe=recipe, size=size, settings={"validation": 10})
        except Unsuited:
            return None
        seconds = race({"": lambda ours=ours: ours.step(ours.draw())}, rounds=3)[""]
        row |= {"batch": ours.settings.batch, f"{label}, ms": 1e3 * seconds}
    return row


def main():
    cases = [(kind, name) for kind in CASES for name in recipe_files(kind)]
    rows = (measure(*case) for case in cases if case[1] != "paper-transformer")
    store("recipe_steps", list(filter(None, rows)))
