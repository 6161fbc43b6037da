"""The layering of imports, and the examples."""

import ast
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = """core kinds orders tasks data nn recipes networks models evaluation training selection
views api filling experiments cli __main__""".split()  # noqa: SIM905


def imports(path):
    """The gridseq modules that a file imports when it runs. Names of types do not count."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    tree.body = [n for n in tree.body if not ast.unparse(n).startswith("if TYPE_CHECKING")]
    modules = [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    return [module for module in modules if module.startswith("gridseq.")]


def test_imports_point_one_way():
    for path in (ROOT / "src/gridseq").rglob("*.py"):
        layer = path.relative_to(ROOT / "src/gridseq").parts[0].removesuffix(".py")
        for module in imports(path) if layer != "__init__" else ():
            assert LAYERS.index(module.split(".")[1]) <= LAYERS.index(layer), (path, module)


def test_importing_and_using_gridseq_changes_no_torch_setting():
    script = """
import sys, torch

def settings():
    return [
        torch.get_num_threads(), torch.get_default_dtype(), torch.is_grad_enabled(),
        torch.get_float32_matmul_precision(), torch.backends.mkldnn.enabled,
        torch.are_deterministic_algorithms_enabled(), torch.get_rng_state().tolist(),
        float(torch.tensor(1e-39) * 2),
    ]

before = settings()
import gridseq, gridseq.cli, gridseq.nn
gridseq.train("transpose", steps=2, size=3, quiet=True)
assert settings() == before
assert "torch._dynamo" not in sys.modules, "it takes seconds to import"
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "examples").glob("*.py")))
def test_examples_run_and_learn(name, tmp_path, monkeypatch):
    if "hugging_face" in name:
        pytest.importorskip("transformers")
    monkeypatch.chdir(tmp_path)
    assert runpy.run_path(str(ROOT / "examples" / f"{name}.py"))["accuracy"] > 0.9


def test_the_pages_show_the_stored_results():
    tables = runpy.run_path(str(ROOT / "benchmarks/tables.py"))
    for path in tables["PAGES"]:
        page = path.read_text(encoding="utf-8")
        assert tables["filled"](page) == page
