import json
import time

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from logreg_core import fit, save
from logreg_core.checker import STARTER, RaceRequest, check_code, run_race
from logreg_core.cli.main import main
from logreg_core.data.blocks import rows_of
from logreg_core.errors import InputError
from logreg_core.training.state import StepRule
from tests.student_code import GRADIENT, STABLE, TEXTBOOK, endless, living, source, write

COST_L2 = f"{STABLE} + lam / (2 * m) * np.sum(theta[1:] ** 2)"
GRADIENT_L2 = f"{GRADIENT} + lam / m * np.r_[0, theta[1:]]"
CLIPPED = "np.clip(1 / (1 + np.exp(-z)), 1e-7, 1 - 1e-7)"
COLUMN = f"{CLIPPED}.reshape(-1, 1)"
LOOPS = """
import math

def sigmoid(z):
    return 1 / (1 + math.exp(-z)) if z > 0 else math.exp(z) / (1 + math.exp(z))

def cost(theta, X, y):
    total = 0
    for row, label in zip(X, y):
        h = sigmoid(sum(t * x for t, x in zip(theta, row)))
        total -= math.log(max(h if label == 1 else 1 - h, 1e-15))
    return total / len(y)

def gradient(theta, X, y):
    errors = [sigmoid(sum(t * x for t, x in zip(theta, row))) - label for row, label in zip(X, y)]
    return [sum(e * row[j] for e, row in zip(errors, X)) / len(y) for j in range(len(theta))]
"""
NOISY = """
import os
print('{"ok": false} θ')
os.write(1, b"\\xff")
if __name__ == "__main__":
    input()
"""
MUTATING = """
plain = gradient
def gradient(theta, X, y):
    result = plain(theta, X, y)
    theta[:], X[:], y[:] = 0, 0, 0
    return result
"""
RIGHT = {
    "vectorised": source(),
    "loops": LOOPS,
    "expit": "from scipy.special import expit\n" + source(h="expit(z)"),
    "clipped": source(TEXTBOOK, h=CLIPPED),
    "added epsilon": source("-np.mean(y * np.log(h + 1e-5) + (1 - y) * np.log(1 - h + 1e-5))"),
    "columns": source(f"np.array([[{STABLE}]])", f"({GRADIENT})[:, None]"),
    "float32": source(f"np.float32({STABLE})", f"({GRADIENT}).astype('f4')"),
    "optional lambda": source(COST_L2, GRADIENT_L2, ", lam=1"),
    "required lambda": source(COST_L2, GRADIENT_L2, ", lam"),
    "keyword lambda": source(COST_L2, GRADIENT_L2, ", *, lam=0"),
    "printing and a main block": source(f"print(h) or {STABLE}") + NOISY,
    "byte order mark": "\ufeff" + source(),
}
WRONG = {
    "changes its arguments": (source() + MUTATING, ["other"], "changes X, theta and y in place"),
    "gradient sign": (source(gradient="X.T @ (y - h) / m"), ["sign"], "gradient has a flipped"),
    "cost sign": (source(f"-{STABLE}"), ["sign"], "cost has a flipped"),
    "sigmoid sign": (source(h="1 / (1 + np.exp(z))"), ["sign"], "in the sigmoid"),
    "one term's sign": (
        source("np.mean(-y * np.log(h) + (1 - y) * np.log(1 - h))", h=CLIPPED),
        ["sign"],
        "one term",
    ),
    "no 1/m": (source(f"m * {STABLE}", "X.T @ (h - y)"), ["scale"] * 2, "1/m is missing"),
    "2/m": (source(gradient=f"2 * {GRADIENT}"), ["scale"], "2/m"),
    "1/(2m)": (source(f"{STABLE} / 2"), ["scale"], "1/(2m)"),
    "1/n": (source(gradient="X.T @ (h - y) / len(theta)"), ["scale"], "number of weights"),
    "a fixed m": (source(f"{STABLE} * m / 100"), ["scale"], "0.01·m times"),
    "broadcast mean": (source(TEXTBOOK, "X.T @ (h.ravel() - y) / m", h=COLUMN), ["shape"], "m×m"),
    "broadcast sum": (source(f"m * {TEXTBOOK}", h=COLUMN), ["shape"] * 2, "m×m"),
    "broadcast and summed": (
        source(gradient="(X.T @ (h[:, None] - y)).sum(1) / m"),
        ["shape"],
        "m×m",
    ),
    "broadcast and flipped": (
        source(gradient="X.T @ (y - h[:, None]) / m"),
        ["shape", "sign"],
        "m×m",
    ),
    "no mean": (source("np.logaddexp(0, z) - y * z"), ["shape"], "one number"),
    "no transpose": (source(gradient="X @ (h - y) / m"), ["shape"], "line 11"),
    "base 10": (source(TEXTBOOK.replace("log", "log10"), h=CLIPPED), ["scale"], "base 10"),
    "log of 0": (source(TEXTBOOK), ["overflow"], "right on ordinary inputs"),
    "exp in the cost": (
        source("np.mean(np.log(1 + np.exp(z)) - y * z)"),
        ["overflow"],
        "logaddexp",
    ),
    "inf over inf": (source(h="np.exp(z) / (1 + np.exp(z))"), ["overflow"], "returns nan"),
    "math range": (LOOPS.replace("if z > 0", "if True"), ["overflow"] * 2, "line 5"),
    "intercept": (
        source(COST_L2.replace("[1:]", ""), f"{GRADIENT} + lam / m * theta", ", lam=0"),
        ["penalized_intercept"] * 2,
        "theta[0]",
    ),
    "penalty without 1/m": (
        source(COST_L2, GRADIENT_L2.replace("lam / m", "lam"), ", lam=0"),
        ["scale"],
        "penalty that is m times",
    ),
    "unused lambda": (source(COST_L2, more=", lam=0"), ["other"], "does not use it"),
    "no sigmoid": (source(h="z"), ["other"], "leaves out the sigmoid"),
    "squared error": (source("np.mean((h - y) ** 2) / 2"), ["other"], "squared error"),
    "no return": (source("None"), ["other"], "returns None"),
    "nonsense": (source("np.nan", "np.ones(len(theta))"), ["other"] * 2, "differs from ours"),
    "zeros": (source("0", "0 * theta"), ["other"] * 2, "differs from ours"),
    "many at once": (
        source(
            f"-m * {TEXTBOOK.replace('log', 'log10')} + lam / (2 * m) * theta[1:] @ theta[1:]",
            "X.T @ (y - h) + lam / m * theta",
            ", lam=0",
        ),
        ["sign", "scale", "scale", "sign", "scale", "penalized_intercept", "overflow"],
        "base 10",
    ),
}
UNUSABLE = {
    "syntax": (source(gradient="X.T @ (h - y"), ["line 11", "SyntaxError", "X.T @ (h - y"]),
    "name": (source("np.mean(loss)"), ["line 6", "NameError", "return np.mean(loss)"]),
    "import": ("\nimport no_such_module\n", ["line 2", "no_such_module"]),
    "no gradient": ("def cost(theta, X, y): return 0", ["must define gradient(theta, X, y)"]),
    "two arguments": (source().replace("(theta, X, y)", "(X, y)"), ["takes 2 positional"]),
    "sys.exit": (source("__import__('sys').exit(0)"), ["line 6", "exit()"]),
    "os._exit": (source() + "import os; os._exit(0)", ["status 0"]),
    "input": ("name = input()\n" + source(), ["line 1", "input()"]),
    "recursion": (source("cost(theta, X, y)"), ["RecursionError"]),
    "starter": (STARTER, ["cost is not written yet", "gradient is not written yet"]),
}


def check(capsys, *arguments):
    status = main(["check", *map(str, arguments), "--json"])
    out, err = capsys.readouterr()
    return status, json.loads(out) if out else err


@pytest.mark.parametrize("style", RIGHT)
def test_right_code_passes_in_any_style(style, tmp_path, capsys):
    assert check(capsys, write(tmp_path, RIGHT[style])) == (0, {"ok": True, "mistakes": []})


@pytest.mark.parametrize("mistake", WRONG)
def test_each_mistake_is_named(mistake, tmp_path, capsys):
    text, kinds, words = WRONG[mistake]
    status, report = check(capsys, write(tmp_path, text))
    assert (status, report["ok"]) == (1, False)
    assert [each["kind"] for each in report["mistakes"]] == kinds, report
    assert words in " ".join(each["message"] for each in report["mistakes"])


@pytest.mark.parametrize("fault", UNUSABLE)
def test_a_file_that_cannot_be_used_gets_one_line_with_the_cause(fault, tmp_path, capsys):
    text, words = UNUSABLE[fault]
    status, message = check(capsys, write(tmp_path, text))
    assert (status, message.count("\n")) == (2, 1)
    assert [each for each in words if each not in message] == [], message


def test_an_endless_loop_is_stopped_at_its_line_with_its_children(tmp_path, capsys):
    pids = tmp_path / "pids"
    status, message = check(capsys, write(tmp_path, endless(pids)), "--time-limit", 1)
    assert status == 2
    assert "line 6 (`while True: pass`)" in message
    deadline = time.monotonic() + 20
    while living(pids) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert living(pids) == []


def test_a_file_can_use_its_neighbours_and_leaves_nothing_behind(tmp_path, capsys):
    write(tmp_path, source(), "process.py")  # the checker has a module of this name too
    write(tmp_path, "1", "one.txt")
    path = write(tmp_path, "from process import cost, gradient\nopen('one.txt').close()")
    assert check(capsys, path)[0] == 0
    assert sorted(each.name for each in tmp_path.iterdir()) == ["mine.py", "one.txt", "process.py"]


def test_data_is_checked_too(tmp_path, capsys):
    path = write(tmp_path, source(gradient="X[:100].T @ (h - y)[:100] / m"))
    save(fit("iris", max_steps=1), tmp_path / "iris.logreg")
    statuses = [
        check(capsys, path, *data)[0] for data in ([], ["wine"], [tmp_path / "iris.logreg"])
    ]
    assert statuses == [0, 1, 1]
    assert check(capsys, write(tmp_path, LOOPS), "penguins", "--target", "sex")[0] == 0


def test_the_textbook_formula_is_called_nearly_right(tmp_path, capsys):
    assert main(["check", str(write(tmp_path, source(TEXTBOOK)))]) == 1
    verdict, remedy = capsys.readouterr().out.splitlines()
    assert verdict.startswith("Nearly right")
    assert "np.logaddexp(0, -z)" in remedy


def test_only_a_python_file_is_run(tmp_path, capsys):
    assert "There is no file" in check(capsys, tmp_path / "none.py")[1]
    assert "not a Python file" in check(capsys, write(tmp_path, source(), "mine.logreg"))[1]


def test_a_right_gradient_races_to_the_optimum_of_scikit_learn(tmp_path):
    problem = fit("iris", classes=["versicolor", "virginica"], l2=5, max_steps=0).problem
    path = write(tmp_path, source(COST_L2, GRADIENT_L2, ", lam"))
    race = run_race(path, RaceRequest(problem, 0, (0.0,) * 5, StepRule(1.0, 1e-9, 10_000)))
    m = problem.train.n_rows
    X, y = rows_of(problem.train, np.arange(m))[:, 1:], problem.labels[:m]
    peer = LogisticRegression(C=1 / 5, tol=1e-10).fit(X, y)
    for theta in race.thetas[:, -1]:
        assert theta == pytest.approx([*peer.intercept_, *peer.coef_[0]], abs=1e-4)


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("def cost(theta, X, y, lambda): pass", "keyword"),
        ("np.ones(2) ^ 2", r"power is \*\*"),
        ("import math; math.exp(np.ones(2))", "use NumPy"),
    ],
)
def test_a_beginners_slip_in_python_gets_a_hint(tmp_path, line, hint):
    (path := tmp_path / "slip.py").write_text(f"import numpy as np\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=hint):
        check_code(path)
