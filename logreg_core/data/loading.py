"""From a path or a built-in name to a Table."""

from dataclasses import replace
from pathlib import Path

from logreg_core.data.builtin import BUILT_IN, built_in
from logreg_core.data.in_memory import table_from
from logreg_core.data.table import Table
from logreg_core.messages import InputError, quoted


def load(source: str | Path) -> Table:
    if isinstance(source, str) and source in BUILT_IN:
        return built_in(source)
    import polars as pl

    path = Path(source)
    try:
        data = path.read_bytes()
        if b"\0" in data:
            raise InputError(f"{quoted(path.name)} is a binary file, not a table of text.")
        table = table_from(pl.read_csv(data, infer_schema_length=None), path.name)
    except OSError as error:
        raise InputError(f"Cannot open {quoted(str(path))}: {error.strerror}.") from None
    except pl.exceptions.NoDataError:
        raise InputError(f"{quoted(path.name)} is empty.") from None
    except pl.exceptions.PolarsError as error:
        raise InputError(f"Cannot read {quoted(path.name)}: {quoted(str(error))}") from None
    candidates = [
        n for n, column in enumerate(table.columns) if 2 <= (column.few_values or 0) <= 10
    ]
    return replace(table, target=candidates[-1] if candidates else None)
