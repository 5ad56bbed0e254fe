"""`logreg predict` and `logreg export`."""

import argparse
import sys
from pathlib import Path

from logreg_core.cli import data_options
from logreg_core.cli.output import print_notes
from logreg_core.data.builtin import BUILT_IN
from logreg_core.data.loading import load
from logreg_core.export.exports import SUFFIXES, export, files_of, model_of
from logreg_core.messages import InputError, listed
from logreg_core.saved.reopening import open_experiment
from logreg_core.saved.writing import check_output_path

_SHEETS = [what for what, suffix in SUFFIXES.items() if suffix == ".csv"]


def declare_predict(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_predict)
    parser.add_argument("experiment", metavar="EXPERIMENT", type=Path, help="a .logreg file")
    parser.add_argument("data", metavar="DATA", help="the rows to score, with their column names")
    data_options.declare_file(parser)


def declare_export(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_export)
    parser.add_argument("experiment", metavar="EXPERIMENT", type=Path, help="a .logreg file")
    parser.add_argument(
        "out", metavar="OUT.py|html|csv", type=Path, help="a script, a report or a table"
    )
    parser.add_argument("--what", choices=_SHEETS, help="for a CSV; default: predictions")
    parser.add_argument("--force", action="store_true", help="replace OUT if it exists")


def _predict(parsed: argparse.Namespace) -> None:
    from logreg_core.export.predictions import predict_file, predict_table  # these load Polars
    from logreg_core.export.sheets import write_csv

    model = model_of(open_experiment(parsed.experiment).saved_run)
    if parsed.data in BUILT_IN:
        found = predict_table(model, load(parsed.data))
    else:
        found = predict_file(model, Path(parsed.data), data_options.read_options_for(parsed))
    print_notes(found.notes)
    write_csv(found.sheet, sys.stdout.buffer)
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
    print_notes(export(experiment.saved_run, what, path))
