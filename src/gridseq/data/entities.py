"""Augmentation for bAbI: swap the names of people, places and things at random."""

import re
from collections.abc import Container
from dataclasses import replace
from random import Random

from gridseq.example import Example

_PEOPLE = ("john daniel", "mary sandra")  # kept apart for the tasks with pronouns
_ROOMS = "bathroom bedroom garden hallway kitchen office"
_THINGS = "apple football milk"
_MOVES = ("john daniel mary sandra", _ROOMS, _THINGS)
CLASSES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("qa1", "qa2", "qa3", "qa6", "qa7", "qa9", "qa12"), _MOVES),
    "qa4": (_ROOMS,),
    "qa5": ("bill fred jeff mary", _ROOMS, _THINGS),
    "qa8": _MOVES[:2],
    "qa10": ("bill fred julie mary", "bedroom cinema kitchen office park school"),
    "qa11": (*_PEOPLE, _ROOMS),
    "qa13": (*_PEOPLE, _ROOMS),
    "qa14": ("bill fred julie mary", "bedroom cinema kitchen office park school"),
    "qa15": ("emily gertrude jessica winona",),
    "qa16": ("bernhard brian greg julius lily", "frog lion rhino swan", "gray green white yellow"),
    "qa19": (_ROOMS,),
}
"""For each task, the sets of words that can trade places without changing the reasoning."""

_WORD = re.compile(r"(\w+)")


def relabel(example: Example, rng: Random, known: Container[str]) -> Example:
    """The same story and answer under a random renaming, among the `known` words."""
    names: dict[str, str] = {}
    for members in CLASSES.get(example.groups[0], ()) if example.groups else ():
        words = [word for word in members.split() if word in known]
        names.update(zip(words, rng.sample(words, len(words)), strict=True))
    if not names:
        return example
    story, answer = example.input.lower(), example.output
    renamed = names.get(answer.lower()) or answer
    return replace(
        example,
        input="".join([names.get(part, part) for part in _WORD.split(story)]),
        output=renamed.capitalize() if answer.istitle() else renamed,
    )
