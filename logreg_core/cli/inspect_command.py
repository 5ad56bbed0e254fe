"""`logreg inspect`."""

import argparse
from collections.abc import Sequence
from typing import Any

from logreg_core.cli import data_options
from logreg_core.cli.output import aligned, as_json, as_text, checks_as_json, checks_as_lines
from logreg_core.data.checks import Check, table_checks
from logreg_core.data.summary import about_values, how_read, overview, table_notes
from logreg_core.data.table import Table


def declare(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=run)
    data_options.declare(parser)


def run(parsed: argparse.Namespace) -> str:
    table = data_options.table_for(parsed)
    checks = table_checks(table)
    return as_json(_report(table, checks)) if parsed.json else as_text(_lines(table, checks))


def _report(table: Table, checks: Sequence[Check]) -> dict[str, Any]:
    return {
        "rows": table.n_rows,
        "notes": table_notes(table),
        "checks": checks_as_json(checks),
        "columns": [
            {
                "name": column.name,
                "kind": column.kind,
                "role": table.role(n),
                "missing": column.n_missing,
                "mean": column.mean,
            }
            for n, column in enumerate(table.columns)
        ],
    }


def _lines(table: Table, checks: Sequence[Check]) -> list[str]:
    rows = [
        [
            str(n + 1),
            column.name,
            column.kind,
            table.role(n),
            f"{column.n_missing:,}",
            about_values(column),
        ]
        for n, column in enumerate(table.columns)
    ]
    header = ["", "Column", "Kind", "Role", "Missing", "Values"]
    opening = [overview(table, table.target), how_read(table), *table.notes]
    columns = aligned([header, *rows], left=(1, 2, 3, 5))
    return [*filter(None, opening), "", *columns, *checks_as_lines(checks)]
