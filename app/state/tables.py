"""The tables beside the current one: those to go back to, and a file that did not open."""

from dataclasses import dataclass
from itertools import count
from os.path import isfile
from pathlib import Path

from logreg_core.data import Check, Origin, Pasted, Shape, Source, Table, overview
from logreg_core.formatting import counted
from logreg_core.project import Setup
from logreg_core.settings import Settings
from logreg_core.training import settings_for

_NOTES_SHOWN = 2


@dataclass(frozen=True)
class Unopened:
    """A file that could not be read, or a table that must first answer a question."""

    origin: Origin | None
    message: str
    table: Table | None = None
    check: Check | None = None


class OpenTables:
    """The tables to go back to: every edited one, and the user's last unedited one."""

    def __init__(self) -> None:
        self.setups: list[Setup] = []

    @property
    def edited(self) -> list[Setup]:
        return [each for each in self.setups if each.table.is_edited]

    def swap(self, earlier: Setup, current: Table) -> None:
        """Remember the setup that is being left, and drop the table that is now current."""
        if built_in_name(earlier.table) is None:
            self.setups = [earlier, *(self.setups if earlier.table.is_edited else self.edited)]
        self.setups = [each for each in self.setups if each.table is not current]

    def name_for_edited(self, table: Table) -> str:
        """An unused name for an edited copy of the table."""
        taken = {each.table.name for each in self.setups}
        numbers = ("" if n == 1 else f" {n}" for n in count(1))
        names = (f"Drawing{n}" if table.is_canvas else f"{table.name} (edited{n})" for n in numbers)
        return next(name for name in names if name not in taken)


def built_in_name(table: Table) -> str | None:
    """The name of the built-in data set or shape that an unedited table is, if any."""
    source = table.origin.source if table.origin and not table.is_edited else None
    name = source.name if isinstance(source, Shape) else source
    return name if isinstance(name, str) else None


def first_settings(table: Table) -> Settings:
    """The settings that a new table opens with. Digits has a penalty, or it would be separable."""
    is_digits = built_in_name(table) == "digits"
    return Settings(multiclass="softmax", l2=10) if is_digits else settings_for(table)


def can_be_reviewed(source: Source) -> bool:
    """Whether a source that could not be read is there to be read with other options."""
    if isinstance(source, str | Path):
        return isfile(source)  # noqa: PTH113 (Path.is_file raises on a name that is too long)
    return isinstance(source, Pasted)


def describe_opened(setup: Setup) -> str:
    """A summary of how the user's table was read, or "" for a built-in one."""
    table = setup.table
    if table.origin is None or not isinstance(table.origin.source, Path | Pasted):
        return ""
    sentences = [overview(table, setup.task.target), *table.notes[:_NOTES_SHOWN]]
    if len(table.notes) > _NOTES_SHOWN:
        sentences.append(f"({counted(len(table.notes) - _NOTES_SHOWN, 'more note')})")
    return " ".join(sentences)
