"""`logreg inspect`."""

import argparse
from typing import Any

from logreg_core.cli import data_options
from logreg_core.cli.output import aligned, as_json, as_text
from logreg_core.data.summary import about_values, how_read, overview, table_notes
from logreg_core.data.table import Table


def declare(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=run)
    data_options.declare(parser)


def run(parsed: argparse.Namespace) -> str:
    table = data_options.table_for(parsed)
    return as_json(_report(table)) if parsed.json else as_text(_lines(table))


def _report(table: Table) -> dict[str, Any]:
    return {
        "rows": table.rows,
        "notes": table_notes(table),
        "columns": [
            {
                "name": column.name,
                "kind": column.kind,
                "role": table.role(n),
                "missing": column.missing,
                "mean": column.mean,
            }
            for n, column in enumerate(table.columns)
        ],
    }


def _lines(table: Table) -> list[str]:
    rows = [
        [
            str(n + 1),
            column.name,
            column.kind,
            table.role(n),
            f"{column.missing:,}",
            about_values(column),
        ]
        for n, column in enumerate(table.columns)
    ]
    header = ["", "Column", "Kind", "Role", "Missing", "Values"]
    opening = [overview(table, table.target), how_read(table), *table.notes]
    return [*filter(None, opening), "", *aligned([header, *rows], left=(1, 2, 3, 5))]
