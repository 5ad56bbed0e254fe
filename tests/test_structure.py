"""Rules of the source tree that import-linter cannot state."""

import ast
from pathlib import Path

from logreg_core.optimizers import OPTIMIZERS
from logreg_core.training.kernels.compiling import SOURCES

ROOT = Path(__file__).parent.parent


def nodes(paths, kind):
    for path in paths:
        tree = ast.parse(path.read_text(encoding="utf-8"))
        yield from ((path, node) for node in ast.walk(tree) if isinstance(node, kind))


def test_the_cache_key_covers_all_that_is_compiled():
    engine, covered = list((ROOT / "logreg_core").rglob("*.py")), {p.resolve() for p in SOURCES}
    using_numba = {
        path
        for path, node in nodes(engine, ast.Import | ast.ImportFrom)
        if "numba" in ast.unparse(node)
    }
    imported = {
        ROOT / f"{node.module.replace('.', '/')}.py"
        for _, node in nodes(
            using_numba | {*ROOT.glob("logreg_core/*/kernels/*.py")}, ast.ImportFrom
        )
        if node.module.startswith("logreg_core") and node.module != "logreg_core.arrays"
    }
    steps = {Path(each.stepper.step.__code__.co_filename) for each in OPTIMIZERS.values()}
    needed = {path.resolve() for path in using_numba | imported | steps if path.exists()}
    assert len(needed) > 10
    assert needed - covered == set()


def test_each_object_emits_only_its_own_signals():
    emitted = [
        ast.unparse(node.value)
        for _, node in nodes((ROOT / "app").rglob("*.py"), ast.Attribute)
        if node.attr == "emit" and isinstance(node.value, ast.Attribute)
    ]
    assert len(emitted) > 30
    assert [each for each in emitted if each.rpartition(".")[0] != "self"] == []


def test_no_code_tests_for_an_optimizer_by_its_name():
    paths = [*(ROOT / "app").rglob("*.py"), *(ROOT / "logreg_core").rglob("*.py")]
    compared = [
        (path.name, each.value)
        for path, node in nodes(paths, ast.Compare)
        for each in ast.walk(node)
        if isinstance(each, ast.Constant)
    ]
    assert len(compared) > 100
    assert [each for each in compared if each[1] in OPTIMIZERS] == []
