"""Model folders. Those in tests/folders were saved by released versions: never remake them."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from helpers import FAMILIES
from test_readers import damage

import gridseq
from gridseq import GridseqError
from gridseq.models.config import FORMAT
from gridseq.networks import NETWORKS
from gridseq.training.checkpoint import read_checkpoint

FOLDERS = Path(__file__).parent / "folders"
SAVED = sorted(FOLDERS.glob("format-*/*"))


@pytest.mark.parametrize("folder", SAVED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_saved_folders_open_and_answer_as_they_did(folder):
    model, expected = gridseq.load(folder), json.loads((folder / "expected.json").read_text())
    for row in expected:
        (guessed,), (guarded,) = (model.answers([row["input"]], guess=g) for g in (True, False))
        assert guessed.output == row["output"]
        assert (guessed.confidence or 0) == pytest.approx(row["confidence"] or 0, rel=1e-2)
        assert (not guarded.error) == row.get("given", not guarded.error)
    assert model.summary.stages
    assert str(model.verdict) in str(model.summary)


def test_every_network_family_has_a_saved_folder_of_todays_format():
    folders = list(FOLDERS.glob(f"format-{FORMAT}/*"))
    assert {folder.name for folder in folders} >= set(FAMILIES)
    names = {gridseq.load(folder).config.recipe.network["name"] for folder in folders}
    assert names == {name for name in NETWORKS if NETWORKS.is_built_in(name)}


def test_a_format_1_folder_takes_its_verdict_from_its_summary(tmp_path):
    folder = shutil.copytree(FOLDERS / "format-1/coordinates", tmp_path / "copy")
    assert gridseq.load(folder).verdict.level == "not learned"
    assert gridseq.load(folder).report().exists()
    summary = json.loads((folder / "summary.json").read_text())
    for row in (row for stage in summary["stages"] for row in stage["results"]):
        row.update(exact=1.0, high=1.0)
    (folder / "summary.json").write_text(json.dumps(summary))
    assert gridseq.load(folder).verdict.level == "holds at unseen sizes"
    (folder / "summary.json").unlink()
    assert gridseq.load(folder).verdict.level == "untested"


def test_an_unfinished_run_of_format_1_goes_on_from_its_weights(tmp_path):
    folder = shutil.copytree(FOLDERS / "unfinished/format-1", tmp_path / "copy")
    model = gridseq.train("transpose", folder, resume=True, quiet=True)
    assert model.summary.history[0]["loss"] < 0.3  # a new network starts above 2
    assert gridseq.load(folder).predict([[[1, 2, 3]]]) == [[[1], [2], [3]]]


def test_such_a_run_keeps_its_network_where_the_recipe_has_changed_size(tmp_path):
    folder = shutil.copytree(FOLDERS / "unfinished/format-1", tmp_path / "copy")
    checkpoint = read_checkpoint(folder)
    del checkpoint.state.request["settings"]["width"]  # as if 16 had been the recipe's own
    checkpoint.write(folder)
    model = gridseq.train("transpose", folder, resume=True, quiet=True)
    assert model.config.recipe.network["width"] == 16
    assert model.summary.history[0]["loss"] < 0.3


def test_a_moved_read_only_folder_works_and_holds_no_pickle(adder, tmp_path):
    folder = shutil.copytree(adder.folder, tmp_path / "moved")
    files = sorted(folder.iterdir())
    for path in [*files, folder]:
        path.chmod(0o555)
    assert gridseq.load(folder).predict(["12+34"]) == ["46"]
    assert sorted(folder.iterdir()) == files
    assert {path.suffix for path in files} <= {"", ".json", ".jsonl", ".safetensors", ".html"}
    folder.chmod(0o755)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c.update(format=99), "newer gridseq"),
        (lambda c: c.pop("codec"), "damaged"),
        (lambda c: c.update(weights_sha256="0"), "damaged: model.safetensors"),
        (lambda c: c["recipe"]["network"].update(rows=7), "damaged: .*size mismatch"),
        (lambda c: c["recipe"]["network"].update(name="os:system"), "never imports code"),
        (lambda c: c["codec"].update(name="os:system"), "unknown codec"),
    ],
)
def test_a_bad_folder_says_what_is_wrong(rough_model, change, message):
    path = rough_model.folder / "config.json"
    config = json.loads(path.read_text())
    change(config)
    path.write_text(json.dumps(config))
    with pytest.raises(GridseqError, match=message):
        gridseq.load(rough_model.folder)


@pytest.mark.parametrize("family", ["transformer", "grid-scan", "looped-pairs"])
def test_damaged_folders_give_a_result_or_a_clean_error(family, tmp_path):
    folder = shutil.copytree(next(f for f in SAVED if f.name == family), tmp_path / "copy")
    rng, answered = Random(0), 0
    for name in ("config.json", "model.safetensors", "summary.json"):
        whole = (folder / name).read_bytes()
        for _ in range(80):
            (folder / name).write_bytes(damage(whole, rng))
            with suppress(GridseqError):
                model = gridseq.load(folder)
                answered += len(list(model.answers([FAMILIES[family][0][0][0]])))
                str(model.summary)
        (folder / name).write_bytes(whole)
    assert 80 <= answered < 160


def test_damaged_evidence_gives_a_result_or_a_clean_error(tmp_path):
    folder = shutil.copytree(FOLDERS / "format-2/guarded", tmp_path / "copy")
    rng, whole, opened = Random(0), (folder / "evidence.json").read_bytes(), 0
    for _ in range(100):
        (folder / "evidence.json").write_bytes(damage(whole, rng))
        with suppress(GridseqError):
            model = gridseq.load(folder)
            opened += len([*model.answers(["1+2"]), str(model.verdict)]) // 2
    assert 0 < opened < 50
