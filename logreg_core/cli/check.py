"""`logreg check`, which compares a user's own `cost` and `gradient` with the engine's."""

import argparse
from pathlib import Path

from logreg_core.checker import TIME_LIMIT, Rows, check_code, training_rows
from logreg_core.cli.options import add_file_arguments, read_options_for
from logreg_core.cli.output import as_json, as_text
from logreg_core.data.loading import read
from logreg_core.data.problem import build_problem
from logreg_core.data.task import task_from_names
from logreg_core.errors import InputError
from logreg_core.project.experiment import is_experiment
from logreg_core.project.reader import open_experiment
from logreg_core.settings import Settings, parse_number

_MAX_CELLS = 20_000  # of DATA, so that code with loops is done in time


def add_check_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `logreg check`."""
    parser.set_defaults(run=_check)
    parser.description = (
        "FILE.py defines cost(theta, X, y) and gradient(theta, X, y), each with an optional fourth "
        "argument for the L2 penalty. X has the column of ones; theta and y are one-dimensional. "
        "The exit status is 0 if it is right, 1 if it is wrong and 2 if it cannot be used."
    )
    parser.add_argument("file", metavar="FILE.py", type=Path, help="your code, which will be run")
    parser.add_argument("data", metavar="DATA", nargs="?", help="a table to check it on as well")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--target", metavar="COL", help="the class column of DATA")
    parser.add_argument("--cut", metavar="N", help="make two classes from a number column")
    parser.add_argument(
        "--time-limit", metavar="SECONDS", default=str(TIME_LIMIT), help=f"default: {TIME_LIMIT:g}"
    )
    add_file_arguments(parser)


def _check(parsed: argparse.Namespace) -> int:
    time_limit = parse_number(parsed.time_limit, "The time limit")
    if not 0 < time_limit <= 3600:
        raise InputError("The time limit must be above 0 and at most 3600 seconds.")
    report = check_code(parsed.file, _rows(parsed) if parsed.data else None, time_limit)
    if fatal := [each.message for each in report.mistakes if each.is_fatal]:
        raise InputError(" ".join(fatal))
    if parsed.json:
        mistakes = [{"kind": each.kind, "message": each.message} for each in report.mistakes]
        print(as_json({"ok": not mistakes, "mistakes": mistakes}), flush=True)
    else:
        lines = [report.verdict, *(f"- {each.message}" for each in report.mistakes)]
        print(as_text(lines), flush=True)
    return 1 if report.mistakes else 0


def _rows(parsed: argparse.Namespace) -> Rows:
    """The standardised rows of DATA, with its last class against the rest."""
    if is_experiment(parsed.data):
        setup = open_experiment(Path(parsed.data)).saved_run.setup
        table, task = setup.table, setup.trained_task
    else:
        table = read(parsed.data, read_options_for(parsed))
        cut = None if parsed.cut is None else parse_number(parsed.cut, "The cut")
        task = task_from_names(table, parsed.target, cut=cut)
    return training_rows(build_problem(table, task, Settings(test_share=0)), -1, _MAX_CELLS)
