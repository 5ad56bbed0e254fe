"""Text and JSON for the terminal."""

import json
import sys
import unicodedata
from collections.abc import Sequence
from typing import Any

from logreg_core.data.checks import Check


def printable(text: str) -> str:
    """A user's text without control characters, which a terminal would obey."""
    return "".join("\ufffd" if unicodedata.category(char) == "Cc" else char for char in text)


def aligned(rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> list[str]:
    """The lines of a table. Columns are set to the right, except those in `left`."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if n in left else cell.rjust(width)
            for n, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def as_text(lines: Sequence[str]) -> str:
    return "\n".join(map(printable, lines))


def as_json(report: dict[str, Any]) -> str:
    """Strict JSON: a number that overflowed becomes null."""
    finite = json.loads(json.dumps(report), parse_constant=lambda _: None)
    return json.dumps(finite, indent=2, allow_nan=False)


def checks_as_json(checks: Sequence[Check]) -> list[dict[str, Any]]:
    """The kind, columns and message of each data check."""
    return [{"kind": c.kind, "columns": c.columns, "message": c.message} for c in checks]


def checks_as_lines(checks: Sequence[Check]) -> list[str]:
    """Each data check after an empty line, with a line for each remedy."""
    lines = []
    for check in checks:
        lines += ["", f"{check.outcome.capitalize()}: {check.sentence}"]
        lines += [
            f"  {remedy.label}: {remedy.option}" for remedy in check.remedies if remedy.option
        ]
    return lines


def print_notes(notes: Sequence[str]) -> None:
    """On standard error, where they do not mix with the results."""
    for note in notes:
        print(f"logreg: {printable(note)}", file=sys.stderr)
