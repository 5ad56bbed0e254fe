"""The `logreg` command, and its short subcommands: `inspect`, `predict` and `export`."""

import argparse
import atexit
import gc
import io
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from logreg_core import __version__
from logreg_core.cli.check import add_check_arguments
from logreg_core.cli.fit import add_fit_arguments, add_summary_arguments
from logreg_core.cli.options import (
    add_data_arguments,
    add_file_arguments,
    name_list,
    read_options_for,
    table_for,
)
from logreg_core.cli.output import (
    aligned,
    as_json,
    as_text,
    checks_as_json,
    checks_as_lines,
    print_notes,
)
from logreg_core.data.checks import Check, table_checks, with_unmistakable_counts
from logreg_core.data.datasets import BUILT_IN
from logreg_core.data.loading import load
from logreg_core.data.summary import about_values, how_read, overview, table_notes
from logreg_core.data.table import Table
from logreg_core.errors import InputError
from logreg_core.formatting import listed, quoted, shell_quoted, use_utf8_output
from logreg_core.project.files import atomic_write, check_output_path
from logreg_core.project.reader import open_experiment
from logreg_core.reports.exports import SUFFIXES, export, files_of, model_of
from logreg_core.reports.sentences import describe_scored_file
from logreg_core.reports.tables import counts_table

_SHEETS = [what for what, suffix in SUFFIXES.items() if suffix == ".csv"]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the `logreg` command, and return its exit code."""
    use_utf8_output()
    parser = _Parser(prog="logreg", description="Logistic regression on a table of examples.")
    parser.add_argument("--version", action="version", version=f"logreg {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    add_inspect_arguments(commands.add_parser("inspect", help="show how a file is read"))
    add_fit_arguments(commands.add_parser("fit", help="train a model and report it"))
    add_summary_arguments(
        commands.add_parser("summary", help="explain a table: odds ratios, tests and performance")
    )
    add_predict_arguments(
        commands.add_parser("predict", help="score rows with a saved model, as CSV")
    )
    add_export_arguments(commands.add_parser("export", help="write a script, a report or a table"))
    add_check_arguments(commands.add_parser("check", help="check your own cost and gradient"))
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        parsed = parser.parse_args(_with_negative_values(arguments))
        result = parsed.run(parsed)  # text to print, or an exit code
        if isinstance(result, int):
            return result
        if result:
            print(result, flush=True)
    except InputError as error:
        print_notes([str(error)])
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = io.StringIO()
    except OSError as error:  # files have messages of their own, so this is standard output
        sys.stdout = io.StringIO()
        print_notes([f"Cannot write the output: {error.strerror}."])
        return 2
    return 0


def _with_negative_values(arguments: Sequence[str]) -> list[str]:
    """Join an option to a value such as -99,-999, which argparse would take for an option."""
    joined: list[str] = []
    for argument in arguments:
        if joined and re.match(r"-\.?\d", argument) and re.fullmatch(r"--[\w-]+", joined[-1]):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def as_a_process() -> int:
    """The entry point of `logreg`: `main`, with the garbage collector tuned for a short run."""
    # Numba's imports make many objects and no garbage, and looking through them takes a while.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    return main()


def add_inspect_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `logreg inspect`."""
    parser.set_defaults(run=_inspect)
    add_data_arguments(parser)


def _inspect(parsed: argparse.Namespace) -> str:
    table = with_unmistakable_counts(table_for(parsed))
    checks = table_checks(table)
    return (
        as_json(_inspection_json(table, checks))
        if parsed.json
        else as_text(_inspection_lines(table, checks))
    )


def _inspection_json(table: Table, checks: Sequence[Check]) -> dict[str, Any]:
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


def _inspection_lines(table: Table, checks: Sequence[Check]) -> list[str]:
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


def add_predict_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `logreg predict`."""
    parser.set_defaults(run=_predict)
    parser.add_argument("experiment", metavar="EXPERIMENT", type=Path, help="a .logreg file")
    parser.add_argument("data", metavar="DATA", help="the rows to score, with their column names")
    parser.add_argument("--output", metavar="OUT.csv", type=Path, help="default: standard output")
    parser.add_argument(
        "--columns",
        metavar="A,B",
        type=name_list,
        help="those to write; NEW=OLD renames; a class that DATA lacks gives the prediction",
    )
    parser.add_argument("--force", action="store_true", help="replace OUT.csv if it exists")
    add_file_arguments(parser)


def add_export_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `logreg export`."""
    parser.set_defaults(run=_export)
    parser.add_argument("experiment", metavar="EXPERIMENT", type=Path, help="a .logreg file")
    parser.add_argument(
        "out", metavar="OUT.py|html|csv", type=Path, help="a script, a report or a table"
    )
    parser.add_argument("--what", choices=_SHEETS, help="for a CSV; default: predictions")
    parser.add_argument("--force", action="store_true", help="replace OUT if it exists")


def _predict(parsed: argparse.Namespace) -> None:
    from logreg_core.reports.csv import predict_file, predict_table, write_csv  # these load Polars

    experiment = open_experiment(parsed.experiment)
    if parsed.output:
        check_output_path(
            parsed.output, experiment.tables, parsed.force, parsed.experiment, Path(parsed.data)
        )
    model = model_of(experiment.shown_run)
    if parsed.data in BUILT_IN:
        found = predict_table(model, load(parsed.data))
    else:
        found = predict_file(model, Path(parsed.data), read_options_for(parsed))
    sheet = found.sheet if parsed.columns is None else found.chosen(parsed.columns)
    print_notes(found.notes)
    target = model.problem.classes.column.name
    wanted = {name.casefold() for name in parsed.columns or ()}
    if found.scored and target.casefold() in wanted & {*map(str.casefold, found.sheet.columns)}:
        way = shell_quoted(f"{target}=predicted")
        print_notes([f"{quoted(target)} is the file's own column. For the prediction, use {way}."])
    if found.scored:
        print_notes([describe_scored_file(found.scored, model.threshold)])
        names, counts = model.problem.classes.names, found.scored.confusion(model.threshold).counts
        print_notes(aligned(counts_table(counts, names, "true ↓ predicted →")))
    if parsed.output:
        with atomic_write(parsed.output) as file:
            write_csv(sheet, file)
    else:
        write_csv(sheet, sys.stdout.buffer, bom=False)
        sys.stdout.flush()


def _export(parsed: argparse.Namespace) -> None:
    path, suffix = parsed.out, parsed.out.suffix.lower()
    fitting = [what for what in SUFFIXES if SUFFIXES[what] == suffix]
    if not fitting:
        raise InputError(
            f"The name must end in {listed(dict.fromkeys(SUFFIXES.values()), last='or')}. "
            "For a picture, use logreg-lab --export."
        )
    what = parsed.what or fitting[0]
    if what not in fitting:
        raise InputError(f"--what {what} needs a name that ends in .csv.")
    experiment = open_experiment(parsed.experiment)
    for each in files_of(what, path):
        check_output_path(each, experiment.tables, parsed.force, parsed.experiment)
    print_notes(export(experiment.shown_run, what, path, kept_models=experiment.kept_models))
