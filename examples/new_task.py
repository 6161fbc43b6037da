"""A task of your own: turn a matrix upside down."""

import gridseq


class UpsideDown(gridseq.Task):
    name = "upside-down"
    kind = "matrix"
    unit = "side"
    sizes = range(2, 7)
    report = ("15",)

    def draw(self, rng, size):
        rows = [rng.choices(["red", "green", "blue"], k=size) for _ in range(size)]
        return gridseq.Example(rows, rows[::-1], size)


gridseq.register_task(UpsideDown())
gridseq.train("upside-down", out="runs/upside-down", steps=250)
scores = gridseq.load("runs/upside-down").evaluate(sizes=[20], count=50)
print(scores)
accuracy = scores.overall.exact
