"""The options that say which table to read, and how."""

import argparse
import csv
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from logreg_core.data.datasets import BUILT_IN
from logreg_core.data.loading import read
from logreg_core.data.missing_codes import parse_missing_codes
from logreg_core.data.source import DECIMALS, NO_HEADER, SEPARATORS, ReadOptions, Shape, Source
from logreg_core.data.table import Table
from logreg_core.errors import InputError
from logreg_core.formatting import listed
from logreg_core.project.experiment import Experiment, is_experiment
from logreg_core.project.reader import open_experiment
from logreg_core.settings import parse_number

_KINDS = {"categorical": "category", "numeric": "number", "text": "text"}
_ROLES = {"keep": "feature", "ignore": "ignored"}
_COUNTS = {
    "count": "each row stands for that many cases",
    "successes": "each row is a group with that many successes; needs --trials or --failures",
    "trials": "the size of each group",
    "failures": "the failures in each group",
}


def name_list(text: str) -> list[str]:
    """Split "A,B,C" into names. A name that contains a comma goes in double quotes."""
    return [name for name in next(csv.reader([text], skipinitialspace=True), []) if name]


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the DATA argument, --json and all the options for reading a table to a parser."""
    parser.add_argument(
        "data", metavar="DATA", help=f"a file, a saved experiment, or one of: {', '.join(BUILT_IN)}"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")

    file = add_file_arguments(parser)
    file.add_argument(
        "--skip-bad-lines", action="store_true", help="skip lines with too many or too few cells"
    )
    file.add_argument(
        "--labels-as-typed", action="store_true", help="keep AA and Aa apart, and NA as a label"
    )
    file.add_argument(
        "--missing-codes",
        metavar="99,-999|none",
        help="the numbers that stand for a missing value, in place of those detected",
    )
    file.add_argument(
        "--replace",
        metavar="TEXT=N",
        action="append",
        help="read a text among numbers as a number, such as '<2.5=1.25'",
    )

    columns = parser.add_argument_group("columns, by name or by position from 1")
    columns.add_argument("--target", metavar="COL", help="the class column")
    for flag, text in _COUNTS.items():
        columns.add_argument(f"--{flag}", metavar="COL", help=text)
    for flag, text in (
        ("categorical", "treat these as categories"),
        ("numeric", "treat these as numbers, and their words as missing"),
        ("text", "treat these as free text, which is left out"),
        ("keep", "use these as features, although they are left out by default"),
        ("ignore", "leave these out"),
        ("keep-na", "in these, NA is a label and not a missing value"),
    ):
        columns.add_argument(f"--{flag}", metavar="A,B", type=name_list, action="extend", help=text)

    generated = parser.add_argument_group("generated tables")
    generated.add_argument("--rows", metavar="N", help=f"default: {Shape.rows}")
    generated.add_argument("--noise", metavar="N", help=f"default: {Shape.noise}")


def add_file_arguments(parser: argparse.ArgumentParser) -> Any:
    """Add the options for a file's format to a parser, and return their argument group."""
    file = parser.add_argument_group("how to read the file (default: detect it)")
    file.add_argument("--encoding", metavar="NAME", help="such as utf-8, cp1250 or latin-1")
    file.add_argument(
        "--separator", metavar="MARK", help=f"{', '.join(SEPARATORS.values())}, or a character"
    )
    file.add_argument("--decimal", metavar="point|comma", help="the decimal mark")
    file.add_argument("--header-row", metavar="N|none", help="the line that holds the names")
    file.add_argument("--sheet", metavar="NAME", help="or a zip file's table, by name or position")
    return file


def table_for(parsed: argparse.Namespace) -> Table:
    """Load the table that the command line names: a file, a built-in table or an experiment's."""

    def by_column(flags: Mapping[str, str]) -> dict[Any, Any]:
        return {name: flags[flag] for flag in flags for name in getattr(parsed, flag) or ()}

    roles = [role for role in ("target", *_COUNTS) if getattr(parsed, role) is not None]
    named: dict[Any, Any] = {getattr(parsed, role): role for role in roles}
    if len(named) < len(roles):
        raise InputError(f"Give different columns for {listed(f'--{role}' for role in roles)}.")
    read_options = replace(
        read_options_for(parsed),
        skip_bad_lines=parsed.skip_bad_lines,
        labels_as_typed=parsed.labels_as_typed,
        keep_na=parsed.keep_na or (),
        missing_codes=parse_missing_codes(parsed.missing_codes),
        replace=dict(map(_replacement, parsed.replace or ())),
        kinds=by_column(_KINDS),
        roles=by_column(_ROLES) | named,
    )
    source = _source(parsed)
    if not is_experiment(source):
        return read(source, read_options)
    table = experiment_for(parsed).saved_run.setup.table
    return table if parsed.target is None else replace(table, target=table.find(parsed.target))


def experiment_for(parsed: argparse.Namespace) -> Experiment:
    """Open the experiment that the command line names, rejecting any options for reading."""
    flags = *_KINDS, *_ROLES, "skip_bad_lines", "labels_as_typed", "rows", "noise"
    flags += *_COUNTS, "keep_na", "missing_codes", "replace"
    if read_options_for(parsed) != ReadOptions() or any(getattr(parsed, flag) for flag in flags):
        raise InputError(
            "An experiment's table has been read already, so it takes no options for reading."
        )
    return open_experiment(Path(parsed.data))


def read_options_for(parsed: argparse.Namespace) -> ReadOptions:
    """The `ReadOptions` given by the options that `add_file_arguments` adds."""
    header = parsed.header_row
    if header == "none":
        header = NO_HEADER
    elif header is not None:
        header = int(parse_number(header, "The header row", whole=True))
    return ReadOptions(
        encoding=parsed.encoding,
        separator=_character(parsed.separator, SEPARATORS),
        decimal=_character(parsed.decimal, DECIMALS),
        header_row=header,
        sheet=parsed.sheet,
    )


def _replacement(given: str) -> tuple[str, float]:
    text, _, number = given.rpartition("=")
    if not text:
        raise InputError("--replace takes a text and its number, such as '<2.5=1.25'.")
    return text.strip(), parse_number(number, "A replacement")


def _character(given: str | None, names: Mapping[str, str]) -> str | None:
    """The character that a name such as "comma" stands for. Other text is returned as it is."""
    marks = {name: mark for mark, name in names.items()} | {"\\t": "\t", "space": " ", "dot": "."}
    return None if given is None else marks.get(given, given)


def _source(parsed: argparse.Namespace) -> Source:
    sizes: dict[str, Any] = {
        name: parse_number(text, name.capitalize(), whole=name == "rows")
        for name in ("rows", "noise")
        if (text := getattr(parsed, name)) is not None
    }
    return Shape(parsed.data, **sizes) if sizes else str(parsed.data)
