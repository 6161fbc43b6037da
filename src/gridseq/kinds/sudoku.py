"""Sudoku of side n: rows of the numbers 1 to n, with 0 for a blank."""

from gridseq.core.boxes import SIDES, DrawnGrid, clash, possible_boxes
from gridseq.core.errors import GridseqError
from gridseq.core.example import Example, Value, cells, shape_of, symbol_count
from gridseq.kinds.matrix import Matrix, check_output_shape
from gridseq.kinds.sudoku_notation import drawn_box, respell, to_numbers


class Sudoku(Matrix):
    name = "sudoku"
    unit = "clues"
    sign = "every output is a solved Sudoku that keeps the input's clues"
    recipes = ("matrix", "sudoku")
    size_matters = False
    has_checker = True

    def fits(self, example: Example) -> bool:
        if symbol_count(example.output) < SIDES[0] ** 2:
            return False
        try:
            puzzle = to_numbers(example.input)
            solution = self.as_output(puzzle, example.output)
        except GridseqError:
            return False
        if len(puzzle) != 9:  # other rules on small grids could pass a looser test
            return self.is_valid(puzzle, solution)
        is_balanced = sorted(cells(solution)) == sorted([*range(1, 10)] * 9)
        return is_balanced and _keeps_clues(puzzle, solution)

    def as_input(self, value: Value) -> Value:
        grid = to_numbers(value)
        if drawn := value.box if isinstance(value, DrawnGrid) else drawn_box(value, len(grid)):
            grid = DrawnGrid(grid, drawn)
        clashes = [found for box in possible_boxes(grid) if (found := clash(grid, box))]
        if len(clashes) == len(possible_boxes(grid)):
            name, number = clashes[0]
            twice = respell([[number]], value)[0][0]
            raise GridseqError(f"the clues clash: {name} has {twice} twice")
        return grid

    def as_output(self, given: Value, value: Value) -> Value:
        return check_output_shape(to_numbers(value, solved=True), shape_of(given))

    def as_written(self, given: Value, answer: Value) -> Value:
        return respell(answer, given)

    def size(self, value: Value, words: bool = False) -> int:
        return sum(len(row) - row.count(0) for row in value)

    def is_valid(self, value: Value, answer: Value) -> bool:
        if shape_of(answer) != shape_of(value):
            return False
        if set(cells(answer)) != set(range(1, len(value) + 1)) or not _keeps_clues(value, answer):
            return False
        return not all(clash(answer, box) for box in possible_boxes(value))


def _keeps_clues(puzzle: Value, answer: Value) -> bool:
    return all(clue in (0, x) for clue, x in zip(cells(puzzle), cells(answer), strict=True))
