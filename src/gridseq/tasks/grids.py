"""Rules on grids: local ones, ones along lines, and ones that change the shape."""

from collections.abc import Sequence
from random import Random

import numpy as np
lazy from scipy.ndimage import binary_fill_holes

from gridseq.core.example import Example, Value
from gridseq.core.limits import MATRIX_SIDE
from gridseq.tasks.base import Task


class GridTask(Task):
    """Test grids are square. Half of the training grids have one shorter side."""

    kind = "matrix"
    unit = "side"
    sizes = range(3, 14)
    limits = range(2, MATRIX_SIDE + 1)
    report: tuple[str, ...] = ("50",)
    odds: Sequence[int] = (1, 1, 1, 1, 1)
    """How often each symbol occurs, from 0 on."""

    def draw(self, rng: Random, size: int) -> Example:
        return self._example(rng, size, size)

    def draw_training(self, rng: Random, sizes: range) -> Example:
        sides = [rng.choice(sizes)] * 2
        if rng.random() < 0.5:
            sides[rng.randrange(2)] = rng.randint(sizes[0], sides[0])
        return self._example(rng, *sides)

    def _example(self, rng: Random, rows: int, cols: int) -> Example:
        grid = self.fill(rng, rows, cols)
        return Example(grid.tolist(), self.solve(grid).tolist(), max(rows, cols))

    def fill(self, rng: Random, rows: int, cols: int) -> np.ndarray:
        symbols = rng.choices(range(len(self.odds)), self.odds, k=rows * cols)
        return np.array(symbols).reshape(rows, cols)

    def solve(self, grid: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Life(GridTask):
    """One step of Conway's Game of Life. Cells beyond the edge are dead."""

    name = "life"
    odds = (2, 1)

    def solve(self, grid: np.ndarray) -> np.ndarray:
        around = np.lib.stride_tricks.sliding_window_view(np.pad(grid, 1), (3, 3)).sum((2, 3))
        return ((around == 3) | (around - grid == 3)).astype(int)


class Enclosed(GridTask):
    """1 is a wall. A 0 becomes 2 if no steps up, down, left and right lead out of the grid."""

    name = "enclosed"
    odds = (3, 2)

    def solve(self, grid: np.ndarray) -> np.ndarray:
        return 2 * binary_fill_holes(grid) - grid


class Gravity(GridTask):
    """Every symbol but 0 falls to the bottom of its column."""

    name = "gravity"
    odds = (6, 1, 1, 1)

    def solve(self, grid: np.ndarray) -> np.ndarray:
        return np.take_along_axis(grid, np.argsort(grid > 0, axis=0, kind="stable"), 0)


class RunningSums(GridTask):
    """Each cell becomes the sum of its row up to there, mod 5."""

    name = "running-sums"

    def solve(self, grid: np.ndarray) -> np.ndarray:
        return grid.cumsum(1) % 5


class Enlarge(GridTask):
    """Each cell becomes a 2 x 2 block."""

    name = "enlarge"
    limits = range(2, MATRIX_SIDE // 2 + 1)

    def solve(self, grid: np.ndarray) -> np.ndarray:
        return grid.repeat(2, 0).repeat(2, 1)


class MirrorTile(Enlarge):
    """The grid, with its mirror images to the right and below."""

    name = "mirror-tile"

    def solve(self, grid: np.ndarray) -> np.ndarray:
        return np.pad(grid, [(0, side) for side in grid.shape], "symmetric")


class Crop(GridTask):
    """The smallest box that holds every symbol but 0. It has zeros inside it too."""

    name = "crop"

    def fill(self, rng: Random, rows: int, cols: int) -> np.ndarray:
        grid = np.zeros((rows, cols), int)
        while not grid.any():
            top, bottom = sorted(rng.sample(range(rows + 1), 2))
            left, right = sorted(rng.sample(range(cols + 1), 2))
            grid[top:bottom, left:right] = super().fill(rng, bottom - top, right - left)
        return grid

    def solve(self, grid: np.ndarray) -> np.ndarray:
        rows, cols = grid.nonzero()
        return grid[rows.min() : rows.max() + 1, cols.min() : cols.max() + 1]


class Maze(GridTask):
    """A depth-first maze without loops: 0 is a wall, 1 is open, and 2 and 3 are the two ends.

    The answer is 1 on the path between them. Rooms are the cells whose row and column are odd.
    """

    name = "maze"
    sizes = range(9, 10)
    limits = range(5, MATRIX_SIDE + 1)
    report = ("59", "201")

    def _example(self, rng: Random, rows: int, cols: int) -> Example:
        rooms = [(i, j) for i in range(1, rows - 1, 2) for j in range(1, cols - 1, 2)]
        grid, came_from = _dig(rng, rooms, rows, cols)
        ends = rng.sample(rooms, 2)
        path = np.zeros_like(grid)
        # The ways back from both ends differ in just the path, less the cell where they meet.
        ways = [_way_back(end, came_from) for end in ends]
        differing = set(ways[0]) ^ set(ways[1])
        for cell in (*differing, next(cell for cell in ways[0] if cell not in differing)):
            path[cell] = 1
        grid[ends[0]], grid[ends[1]] = 2, 3
        return Example(grid.tolist(), path.tolist(), max(rows, cols))


Cell = tuple[int, int]


def _dig(rng: Random, rooms: list[Cell], rows: int, cols: int) -> tuple[Value, dict[Cell, Cell]]:
    """The open cells, and the cell from which each was dug."""
    grid = np.zeros((rows, cols), int)
    came_from: dict[Cell, Cell] = {}
    trail = [rng.choice(rooms)]
    closed = set(rooms) - set(trail)
    while trail:
        i, j = trail[-1]
        if near := [r for r in ((i, j + 2), (i + 2, j), (i, j - 2), (i - 2, j)) if r in closed]:
            room = rng.choice(near)
            door = (i + room[0]) // 2, (j + room[1]) // 2
            came_from |= {room: door, door: (i, j)}
            grid[i, j] = grid[door] = grid[room] = 1
            closed.remove(room)
            trail.append(room)
        else:
            trail.pop()
    return grid, came_from


def _way_back(cell: Cell, came_from: dict[Cell, Cell]) -> list[Cell]:
    way = [cell]
    while way[-1] in came_from:
        way.append(came_from[way[-1]])
    return way


LIFE, ENCLOSED, GRAVITY, RUNNING_SUMS = Life(), Enclosed(), Gravity(), RunningSums()
ENLARGE, MIRROR_TILE, CROP, MAZE = Enlarge(), MirrorTile(), Crop(), Maze()
