"""The options that say which table to read, and how."""

import argparse
import csv

from logreg_core.data.builtin import BUILT_IN
from logreg_core.data.loading import load
from logreg_core.data.table import Table


def name_list(text: str) -> list[str]:
    """A,B,C. A name with a comma in it goes in double quotes."""
    return [name for name in next(csv.reader([text], skipinitialspace=True), []) if name]


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=f"a file, or one of: {', '.join(BUILT_IN)}")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--target", metavar="COL", help="the class column, by name or position")


def table_for(parsed: argparse.Namespace) -> Table:
    return load(parsed.data)
