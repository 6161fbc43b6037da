"""Sudoku: puzzles with exactly one solution, at a chosen number of clues."""

from collections.abc import Mapping
from functools import partial
from math import prod
from random import Random

from gridseq.core.boxes import Box, box_shapes
from gridseq.core.example import Example
from gridseq.tasks.base import Draw, Task
lazy from gridseq.tasks.sudoku_search import make_puzzle, units_of

# By side, about the fewest clues that removing them at random reaches within a second.
FEWEST_CLUES = {4: 4, 6: 9, 8: 17, 9: 22, 10: 31, 12: 50, 14: 76, 15: 90, 16: 105}


class Sudoku(Task):
    """Nine rows of nine digits, 0 for a blank, to the solved grid.

    Clues are removed at random while the solution stays unique. About 24 clues is where that
    ends, and more than half of such puzzles need more than singles to solve. Other sides are test
    sets, such as "16x16:128".
    """

    name = "sudoku"
    recipe = "deduction"
    kind = "sudoku"
    unit = "clues"
    sizes = range(24, 41)
    limits = range(FEWEST_CLUES[9], 81)
    report = ("24", "30", "50")

    def draw(self, rng: Random, size: int) -> Example:
        return draw_puzzle((3, 3), rng, size)

    def draw_training(self, rng: Random, sizes: range) -> Example:
        # Easy puzzles teach little: a hard one passes through easy states as it is solved.
        return self.draw(rng, sizes[int(len(sizes) * rng.random() ** 6)])

    def cases(self) -> Mapping[str, Draw]:
        return {f"{n}x{n}": partial(draw_puzzle, box_shapes(n)[0]) for n in FEWEST_CLUES}

    def limits_of(self, case: str) -> range:
        side = int(case.partition("x")[0])
        return range(FEWEST_CLUES[side], side * side)


def draw_puzzle(box: Box, rng: Random, clues: int) -> Example:
    grids = make_puzzle(rng.getrandbits(32), clues, units_of(*box))
    puzzle, solution = (grid.reshape(prod(box), -1).tolist() for grid in grids)
    return Example(puzzle, solution, clues)


TASK = Sudoku()
