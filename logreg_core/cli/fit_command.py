"""`logreg fit`."""

import argparse
from dataclasses import asdict
from typing import Any

from logreg_core.cli import data_options
from logreg_core.cli.data_options import name_list
from logreg_core.cli.fit_report import as_lines, as_report
from logreg_core.cli.output import as_json, as_text
from logreg_core.cli.progress import progress_bar
from logreg_core.fitting import fit
from logreg_core.settings import OPTIONS, Settings, typed_number, typed_setting


def declare(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=run)
    data_options.declare(parser)
    task = parser.add_argument_group("what to learn")
    task.add_argument("--features", metavar="A,B", type=name_list, help="default: all usable")
    task.add_argument(
        "--add",
        metavar="FORMULA",
        action="append",
        help="a further feature: a/b, a*b, a+b, a-b or log(a)",
    )
    task.add_argument("--classes", metavar="A,B", type=name_list, help="keep only these classes")
    task.add_argument("--positive", metavar="CLASS", help="this class against the rest")
    task.add_argument("--cut", metavar="N", help="two classes from a number: target < N, and ≥ N")

    training = parser.add_argument_group("training")
    training.add_argument(
        "--exact", action="store_true", help="solve for the optimum, and give its statistics"
    )
    training.add_argument("--folds", metavar="K", help="also cross-validate the optimum")
    for name, default in asdict(Settings()).items():
        option, flag = OPTIONS[name], name.replace("_", "-")
        if default is True:
            text = f"do not {option.help[0].lower()}{option.help[1:]}"
            training.add_argument(f"--no-{flag}", dest=name, action="store_false", help=text)
        else:
            text = f"{option.help} Default: {'follows the data' if default is None else default}."
            shape = "|".join(option.choices or ["N"])
            training.add_argument(f"--{flag}", metavar=shape, help=text)


def run(parsed: argparse.Namespace) -> str:
    given = {name: value for name in OPTIONS if (value := getattr(parsed, name)) is not None}
    values: dict[str, Any] = {
        name: typed_setting(name, value) if OPTIONS[name].limits else value
        for name, value in given.items()
    }
    with progress_bar(Settings(**values).max_steps) as keep_going:
        result = fit(
            data_options.table_for(parsed),
            features=parsed.features,
            add=parsed.add or (),
            exact=parsed.exact,
            classes=parsed.classes,
            positive=parsed.positive,
            cut=None if parsed.cut is None else typed_number(parsed.cut, "The cut"),
            keep_going=keep_going,
            **values,
        )
    folds = (
        None if parsed.folds is None else result.cross_validate(typed_number(parsed.folds, "Folds"))
    )
    return as_json(as_report(result, folds)) if parsed.json else as_text(as_lines(result, folds))
