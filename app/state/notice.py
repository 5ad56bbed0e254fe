"""A message for the strip above the status line."""

from dataclasses import dataclass
from os.path import isfile
from pathlib import Path

from logreg_core.data.source import Pasted, ReadOptions, Source
from logreg_core.data.summary import overview
from logreg_core.live.scene import PreparedSetup
from logreg_core.messages import counted

_NOTES_SHOWN = 2


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool = False
    review: tuple[Source, ReadOptions] | None = None  # what its "Review…" opens


def can_be_reviewed(source: Source) -> bool:
    if isinstance(source, str | Path):
        return isfile(source)  # noqa: PTH113 (Path.is_file raises on a name that is too long)
    return isinstance(source, Pasted)


def notice_of_opening(prepared: PreparedSetup) -> Notice | None:
    """What was made of a user's table. A built-in one needs no word."""
    table, task = prepared.setup.table, prepared.setup.task
    if table.origin is None or not isinstance(table.origin.source, Path | Pasted):
        return None
    sentences = [overview(table, task.target), *table.notes[:_NOTES_SHOWN]]
    if len(table.notes) > _NOTES_SHOWN:
        sentences.append(f"({counted(len(table.notes) - _NOTES_SHOWN, 'more note')})")
    return Notice(" ".join(sentences), review=(table.origin.source, table.origin.read_options))
