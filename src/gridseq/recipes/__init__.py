"""Recipes: TOML files that name a codec and a network, with their training settings."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from gridseq.core.errors import GridseqError
from gridseq.core.registry import unknown
from gridseq.core.settings import parse, read_toml
from gridseq.kinds import KINDS
from gridseq.recipes.schema import Recipe, Training

__all__ = [
    "Recipe",
    "Training",
    "load_recipe",
    "offered_recipes",
    "recipe_files",
    "revise",
]

FOLDER = Path(__file__).parent
SECTIONS = ("codec", "network", "training")


def recipe_files(kind: str) -> dict[str, Path]:
    """The built-in recipes for a kind of data."""
    folders = KINDS[kind].recipes
    return {p.stem: p for folder in folders for p in sorted((FOLDER / folder).glob("*.toml"))}


def offered_recipes(kind: str) -> list[str]:
    """The recipes that enter the race unasked, first to last."""
    paths = (FOLDER / KINDS[kind].recipes[-1]).glob("*.toml")
    orders = {path.stem: _read(path, kind).get("race_order") for path in paths}
    return sorted((n for n in orders if orders[n] is not None), key=lambda n: (orders[n], n))


def load_recipe(name: str, kind: str, task: str | None = None, scale: str = "cpu") -> Recipe:
    """A built-in recipe or a TOML file, with its tables for this task and scale applied."""
    if scale not in ("cpu", "paper"):
        raise unknown("scale", scale, ["cpu", "paper"])
    files = recipe_files(kind)
    if name not in files and not Path(name).is_file():
        raise unknown(f"recipe for {kind} data:", name, list(files))
    path = files.get(name, Path(name))
    table = _read(path, kind)
    for_tasks, paper = table.pop("tasks", {}), table.pop("paper", None)
    if scale == "paper" and paper is None:
        raise GridseqError(f"the recipe {name} is not from a paper, so it has no paper scale")
    _merge(table, for_tasks.get(task, {}))
    if scale == "paper":
        _merge(table, paper)
    return parse(Recipe, {**table, "name": path.stem})


def _read(path: Path, kind: str) -> dict[str, Any]:
    """A file's table, over that of the built-in recipe named by its `extends`."""
    table = read_toml(path, "recipe")
    if "extends" not in table:
        return table
    folder, _, name = str(table.pop("extends")).rpartition("/")
    files = recipe_files(folder or kind)
    if name not in files:
        raise unknown("recipe to extend:", name, list(files))
    base = _read(files[name], folder or kind)
    base = {key: value for key, value in base.items() if not key.endswith("_order")}
    if "name" in table.get("network", {}) and table["network"]["name"] != base["network"]["name"]:
        del base["network"]  # another network has other settings
        base.get("paper", {}).pop("network", None)
        base |= {"variants": [{}], "retries": []}
    if FOLDER not in path.parents:  # a user's own settings outrank the base's for a task
        for table_for_task in base.get("tasks", {}).values():
            _merge(table_for_task, {key: table[key] for key in SECTIONS if key in table})
    return _merge(base, table)


def _merge(base: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    for key, value in changes.items():
        if isinstance(value, Mapping) and isinstance(base.get(key), dict):
            _merge(base[key], value)
        else:
            base[key] = deepcopy(value)
    return base


def revise(recipe: Recipe, changes: Mapping[str, Any]) -> Recipe:
    """A copy with settings changed. A key is "section.key", or the key alone if that is clear."""
    table = recipe.model_dump()
    for path, value in changes.items():
        section, _, key = path.rpartition(".")
        if not section and key not in table:
            section = next((name for name in SECTIONS if key in table[name]), "network")
        if section and section not in SECTIONS:
            raise unknown("section", section, list(SECTIONS))
        _merge(table, {section: {key: value}} if section else {key: value})
    return parse(Recipe, table)
