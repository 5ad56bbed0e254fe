"""From a file of 100,000 × 20 to a Table in each format, against the plain CSV."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyreadstat

from logreg_core import load
from tests.benchmarks.inputs import frame_of
from tests.benchmarks.timing import side_by_side


def main():
    frame = frame_of(100_000).to_pandas()
    *features, target = frame.columns
    rows = frame.to_csv(index=False, header=False, lineterminator="\n")
    classes = ",".join(map(str, frame[target].unique()))
    arff = "".join(f"@attribute {name} numeric\n" for name in features)
    arff = f"@relation r\n{arff}@attribute {target} {{{classes}}}\n@data\n"
    orange = f"{','.join(frame.columns)}\n{'c,' * len(features)}d\n{',' * len(features)}class\n"
    writers = {
        "t.csv.gz": partial(frame.to_csv, index=False),
        "t.zip": partial(frame.to_csv, index=False),
        "t.parquet": frame.to_parquet,
        "t.tab": lambda path: path.write_text(orange + rows),
        "t.arff": lambda path: path.write_text(arff + rows),
        "t.sav": partial(pyreadstat.write_sav, frame),
        "t.dta": partial(frame.to_stata, write_index=False),
    }
    print("| File | CSV | This format | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(plain := Path(folder) / "t.csv", index=False)
        for name, write in writers.items():
            write(path := Path(folder) / name)
            assert np.isclose(load(path).columns[0].mean, frame["x1"].mean())
            base, ours = side_by_side(partial(load, plain), partial(load, path), rounds=2)
            print(f"| {name} | {base:.2f} s | {ours:.2f} s | {ours / base:.1f} |")


if __name__ == "__main__":
    main()
