import json
import os
import shutil
import subprocess
import sys
import sysconfig

import numpy as np
import pytest

from logreg_core import fit, save
from logreg_core.cli.main import main
from logreg_core.training.timeline import Timeline
from tests.examples import columns_of, noisy_classes, write_csv


def test_fit_prints_json_with_the_same_model_as_python(capsys):
    options = "--features 3,4 --positive virginica --alpha 0,5 --max-steps 200 --no-scale"
    assert main(["fit", "iris", "--json", *options.split()]) == 0
    report = json.loads(capsys.readouterr().out)
    expected = fit(
        "iris", features=[3, 4], positive="virginica", alpha=0.5, max_steps=200, scale=False
    )
    assert report["terms"] == ["intercept", "petal length", "petal width"]
    assert report["classes"] == {"setosa": 50, "versicolor": 50, "virginica": 50}
    assert report["models"][0]["theta"] == expected.models[0].theta.tolist()
    assert report["models"][0]["stopped"] == "step_limit"


def test_fit_reads_a_file_and_says_why_training_stopped(tmp_path, capsys):
    path = write_csv(tmp_path / "mine.csv", columns_of(*noisy_classes(100)))
    assert main(["fit", str(path), "--test-share", "0"]) == 0
    text = capsys.readouterr().out
    assert "stopped by ε after" in text
    assert "Test accuracy" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("iris --alpha 0", "greater than 0"),
        ("iris --alpha -1", "greater than 0"),
        ("iris --alpha fast", 'not "fast"'),
        ("iris --alpha nan", "must be a number"),
        ("iris --max-steps 1.5", "whole number"),
        ("iris --init sevens", "zeros, ones, uniform or normal"),
        ("iris --classes setosa", "needs two classes"),
        ("iris --positive rose", 'no class "rose"'),
        ("iris --features 9", 'no column "9"'),
        ("iris --features species", "is the class"),
        ("iris --missing-codes nines", "must be numbers"),
        ("iris --replace 2", "a text and its number"),
        ("iris --colour red", "--colour"),
        ("absent.csv", "Cannot open"),
        ("empty.csv", "empty"),
        ("binary.csv", "binary"),
        (".", "Cannot open"),
    ],
)
def test_bad_input_exits_2_with_one_line_that_names_the_cause(
    arguments, cause, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.csv").touch()
    (tmp_path / "binary.csv").write_bytes(np.random.default_rng(0).bytes(5000))
    assert main(["fit", *arguments.split()]) == 2
    output = capsys.readouterr()
    assert cause in output.err.replace("empty.csv", "").replace("binary.csv", "")
    assert (output.out, output.err.count("\n")) == ("", 1)


@pytest.mark.parametrize(
    "option", ["--folds 21", "--folds 2.5", "--folds x", "--save none/m.logreg", "--save m.txt"]
)
def test_every_option_is_checked_before_training(option, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Timeline, "move_towards", lambda *_, **__: pytest.fail("it trained"))
    assert main(["fit", "iris", "--save", "m.logreg", *option.split()]) == 2
    assert list(tmp_path.iterdir()) == []


def test_training_stopped_by_the_user_is_reported_as_such():
    result = fit("iris", epsilon=0, max_steps=10**9, keep_going=lambda step: step == 0)
    assert {model.stopped for model in result.models} == {"user"}


def test_the_engine_trains_without_importing_qt():
    program = "import sys, logreg_core; logreg_core.fit('iris'); print('PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


def test_pipes_get_utf8_whatever_the_code_page(tmp_path):
    def piped(*arguments):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}  # as on Windows
        result = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True)
        return (result.stdout + result.stderr).decode()

    (folder := tmp_path / "Zoë's δ").mkdir()
    path = write_csv(folder / "dose ≥ 1.csv", {"α": [1, 2, 3, 5], "y": ["≥ 2", "< 2"] * 2})
    save(fit(path, target="y", max_steps=5), folder / "m.logreg")
    assert main(["export", str(folder / "m.logreg"), str(folder / "é ≥.py")]) == 0
    assert "  α: " in piped(sys.executable, "é ≥.py")
    logreg = shutil.which("logreg", path=sysconfig.get_path("scripts"))
    assert "≥ 2" in piped(logreg, "inspect", path.name)
    assert "β.csv" in piped(logreg, "inspect", "β.csv")


def test_inspect_reports_each_column_and_takes_the_overrides(tmp_path, capsys):
    path = tmp_path / "mine.txt"
    path.write_text("Trial\nid:dose:ward:cured\n1:1,5:1:yes\n2::2:no\n3:2,5:1:no\n4:2:2:yes\n")
    options = (
        "--separator : --decimal comma --header-row 2 --categorical ward --ignore 4 --target 3"
    )
    assert main(["inspect", str(path), "--json", *options.split()]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["rows"] == 4
    assert [tuple(column.values()) for column in report["columns"]] == [
        ("id", "number", "ignored", 0, 2.5),
        ("dose", "number", "feature", 1, 2.0),
        ("ward", "category", "target", 0, None),
        ("cured", "category", "ignored", 0, None),
    ]


def test_a_terminal_is_never_sent_a_files_control_codes(tmp_path, capsys):
    path = write_csv(tmp_path / "t.csv", {"\x1b[2Jx": [1, 2, 3, 5], "y": list("abab")})
    assert main(["inspect", str(path), "--encoding", "utf-8"]) == 0
    assert "\ufffd[2Jx" in capsys.readouterr().out
