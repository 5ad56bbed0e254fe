"""Reads an SPSS or Stata file in a process of its own, because a damaged one can crash ReadStat.

Run as a script, it takes the pickled arguments of `read` on standard input, and pickles the result
to standard output.
"""

import io
import pickle
import sys
from typing import Any

import pyreadstat


def read(data: bytes, is_spss: bool, encoding: str | None, max_bytes: int) -> dict[str, Any]:
    """The file's metadata, its unpacked `size`, and its `values` unless that is past the limit."""

    def parse(**choices: Any) -> tuple[Any, Any]:
        reader: Any = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
        choices |= {"encoding": encoding, "output_format": "dict", "user_missing": is_spss}
        return reader(io.BytesIO(data), **choices)  # type: ignore[no-any-return]

    values, about = parse(metadataonly=True)
    # Some programs leave out the number of rows.
    rows = about.number_rows or parse(usecols=about.column_names[:1])[1].number_rows
    size = rows * sum(max(8, width) for width in about.variable_storage_width.values())
    if size <= max_bytes:
        values, about = parse()
    return {**vars(about), "size": size, "values": values}


if __name__ == "__main__":
    try:
        result = read(*pickle.load(sys.stdin.buffer))
    except Exception as error:  # damage surfaces as many kinds
        result = {"error": str(error)}
    pickle.dump(result, sys.stdout.buffer)
