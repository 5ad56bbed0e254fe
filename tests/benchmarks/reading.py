"""From a file to a Table, against a bare `polars.read_csv`."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from logreg_core import load
from tests.benchmarks.inputs import frame_of
from tests.benchmarks.timing import side_by_side


def main():
    big = frame_of(10**6)
    gappy = big.with_columns(pl.when(pl.col("x1") > -2).then(pl.nth(range(5))).name.keep())
    european = {"separator": ";", "decimal_comma": True}
    cases = [
        ("clean, 1,000,000 × 20", big, {}),
        ("clean, 100,000 × 20", frame_of(100_000), {}),
        ("clean, 5,000 × 1,000", frame_of(5000, 1000), {}),
        ("with gaps, 1,000,000 × 20", gappy, {}),
        ("decimal commas, 1,000,000 × 20", big, european),
    ]
    print("| File | Polars | LogReg Lab | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, frame, dialect in cases:
            path = Path(folder) / "table.csv"
            frame.write_csv(path, **dialect)
            assert np.isclose(load(path).columns[0].mean, frame["x1"].mean())
            bare, ours = side_by_side(
                partial(pl.read_csv, path, **dialect), partial(load, path), rounds=4
            )
            print(f"| {name} | {bare:.2f} s | {ours:.2f} s | {ours / bare:.1f} |")


if __name__ == "__main__":
    main()
