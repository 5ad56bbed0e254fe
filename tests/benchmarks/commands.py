"""Whole processes, against scripts of pandas and scikit-learn, and at ten times the rows."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LOGREG = str(Path(sys.executable).with_name("logreg"))
FITTING = """
import sys, joblib, pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
table = pd.read_csv(sys.argv[1])
x, y = pd.get_dummies(table.drop(columns="y"), drop_first=True), table["y"]
x, x_test, y, y_test = train_test_split(x, y, test_size=0.2, stratify=y)
model = make_pipeline(StandardScaler(), LogisticRegression(C=float("inf"))).fit(x, y)
print(model[-1].coef_, accuracy_score(y_test, model.predict(x_test)))
joblib.dump(model, "model.joblib")
"""
PREDICTING = """
import sys, joblib, pandas as pd
model, table = joblib.load("model.joblib"), pd.read_csv(sys.argv[1])
chances = model.predict_proba(pd.get_dummies(table.drop(columns="y"), drop_first=True))
scored = pd.DataFrame(chances, columns=model.classes_)
scored.assign(y=table["y"], predicted=model.classes_[chances.argmax(axis=1)]).to_csv(sys.stdout)
"""
INSPECTING = "import sys, pandas as pd; print(pd.read_csv(sys.argv[1]).describe(include='all'))"


def measured(*command):
    """Seconds, and the peak of memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def best_of(*commands, rounds=3):
    turns = [[measured(*each) for each in commands] for _ in range(rounds)]
    return [min(each) for each in zip(*turns, strict=True)]


def compare(title, *case):
    write(*case)
    measured(LOGREG, "fit", "table.csv", "--exact", "--save", "model.logreg", "--force")
    cells = []
    for script, ours in (
        (INSPECTING, ["inspect", "table.csv"]),
        (FITTING, ["fit", "table.csv", "--exact"]),
        (PREDICTING, ["predict", "model.logreg", "table.csv"]),
    ):
        (slow, _), (fast, _) = best_of([sys.executable, "-c", script, "table.csv"], [LOGREG, *ours])
        cells.append(f"{fast:.2f} s, {slow / fast:.1f}×")
    exports = (
        measured(LOGREG, "export", "model.logreg", f"out.{kind}", "--force")[0]
        for kind in ("html", "py", "csv")
    )
    print(
        f"| {title} | {' | '.join(cells)} | {', '.join(f'{each:.1f}' for each in exports)} s |",
        flush=True,
    )


def write(*case):
    """In a process of its own, since a child's peak of memory starts from its parent's."""
    path = str(Path("table.csv").resolve())
    program = f"from tests.benchmarks.inputs import *; frame_of(*{case}).write_csv({path!r})"
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], check=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print(
            "| Time, faster by | `inspect` | `fit --exact` | `predict` | `export` html, py, csv |"
        )
        print("|---|---|---|---|---|")
        compare("150 × 4", 150, 4)
        compare("5,000 × 500", 5000, 500)
        compare("200,000 × 10, categories", 200_000, 10, "categories")
        compare("1,000,000 × 20", 10**6, 20)

        fitting = [LOGREG, "fit", "table.csv", "--exact"]
        ((small_time, small_peak),) = best_of(fitting)
        write(10**7, 20)
        ((time_taken, peak),) = best_of(fitting, rounds=2)
        print(
            f"\n`fit --exact` on 10,000,000 × 20 takes {time_taken:.1f} s and {peak:,.0f} MB: "
            f"{time_taken / small_time:.1f} times the time "
            f"and {peak / small_peak:.1f} times the memory of a million rows."
        )


if __name__ == "__main__":
    main()
