"""Train on your own CSV file. Here the rule is to double a number."""

import csv
import random

import gridseq

rng = random.Random(0)
with open("doubles.csv", "w", newline="") as file:
    numbers = [rng.randrange(10 ** rng.randint(2, 6)) for _ in range(3000)]
    csv.writer(file).writerows([("input", "output"), *((n, 2 * n) for n in numbers)])

model = gridseq.train("doubles.csv", out="runs/doubles", steps=400)
print(model.summary)
print(gridseq.load("runs/doubles").predict(["123456789012"]))

longer = [rng.randrange(10**12) for _ in range(100)]
accuracy = model.evaluate([(str(n), str(2 * n)) for n in longer]).overall.exact
print(f"{accuracy:.0%} right at 12 digits")
