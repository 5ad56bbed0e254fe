"""`logreg summary` from start to exit, against a statsmodels script for its main tables."""

import os
import sys
import tempfile

from tests.benchmarks.commands import LOGREG, best_of, write

# Coefficients, a likelihood-ratio test of each feature, influence, and 5-fold cross-validation.
SCRIPT = """
import sys
import numpy as np, pandas as pd, statsmodels.api as sm
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold
table = pd.read_csv(sys.argv[1])
y = (table.pop("y") == "yes").to_numpy(float)
parts = {name: pd.get_dummies(table[[name]], drop_first=True, dtype=float) for name in table}
def matrix(names):
    return sm.add_constant(pd.concat([parts[name] for name in names], axis=1))
x = matrix(table)
full = sm.Logit(y, x).fit(disp=0)
print(full.summary(), np.argsort(full.get_influence().cooks_distance[0])[-5:])
for name in table:
    print(name, 2 * (full.llf - sm.Logit(y, matrix(table.columns.drop(name))).fit(disp=0).llf))
p = np.empty(len(y))
for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y):
    p[test] = sm.Logit(y[train], x.iloc[train]).fit(disp=0).predict(x.iloc[test])
print(log_loss(y, p), roc_auc_score(y, p))
"""
TABLES = {
    "900 × 8": (900, 8),
    "100,000 × 20": (100_000, 20),
    "50,000 × 10 categories": (50_000, 10, "categories"),
    "5,000 × 100": (5000, 100),
}


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| Rows × columns | statsmodels | `logreg summary` | Faster by |\n|---|---|---|---|")
        for title, case in TABLES.items():
            write(*case)
            peer, ours = (
                [sys.executable, "-c", SCRIPT, "table.csv"],
                [LOGREG, "summary", "table.csv"],
            )
            (slow, _), (fast, _) = best_of(peer, ours, rounds=3)
            print(f"| {title} | {slow:.2f} s | {fast:.2f} s | {slow / fast:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
