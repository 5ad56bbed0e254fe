"""Dispatch to a subcommand, and turn bad input into one line and exit code 2."""

import argparse
import atexit
import gc
import io
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from logreg_core import __version__
from logreg_core.cli import export_commands, fit_command, inspect_command
from logreg_core.cli.output import print_notes
from logreg_core.messages import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _Parser(prog="logreg", description="Logistic regression on a table of examples.")
    parser.add_argument("--version", action="version", version=f"logreg {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    inspect_command.declare(commands.add_parser("inspect", help="show how a file is read"))
    fit_command.declare(commands.add_parser("fit", help="train a model and report it"))
    export_commands.declare_predict(
        commands.add_parser("predict", help="score rows with a saved model, as CSV")
    )
    export_commands.declare_export(
        commands.add_parser("export", help="write a script, a report or a table")
    )
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        parsed = parser.parse_args(_with_negative_values(arguments))
        if text := parsed.run(parsed):
            print(text, flush=True)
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
    # Numba's imports make many objects and no garbage, and looking through them takes a while.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    return main()
