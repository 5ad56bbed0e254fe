"""What has been done by hand, and undone, in each table."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from logreg_core.data.table import Table
from logreg_core.live.takes import SavedRun

_FEWEST, _MOST, _MOST_CELLS = 10, 200, 25_000_000
_WITH_RUNS = 20  # earlier entries keep only their setup


class UndoEntry(NamedTuple):
    saved_run: SavedRun
    of_points: bool  # or else of weights


@dataclass
class UndoStacks:
    undos: list[UndoEntry] = field(default_factory=list)
    redos: list[UndoEntry] = field(default_factory=list)

    def note(self, before: UndoEntry) -> None:
        table = before.saved_run.setup.table
        affordable = _MOST_CELLS // (1 + table.n_rows * len(table.columns))
        kept = [*self.undos, before][-min(max(affordable, _FEWEST), _MOST) :]
        early = [
            UndoEntry(SavedRun(saved_run.setup), of_points)
            for saved_run, of_points in kept[:-_WITH_RUNS]
        ]
        self.undos, self.redos = early + kept[-_WITH_RUNS:], []


class UndoHistory:
    def __init__(self) -> None:
        self.current = UndoStacks()
        self._put_away: dict[Table, UndoStacks] = {}

    def swap(self, put_away: Table, taken_out: Table, other_tables: Collection[Table]) -> None:
        """A table keeps its stacks for as long as it is on the shelf."""
        known = self._put_away | {put_away: self.current}
        self.current = known.get(taken_out, UndoStacks())
        self._put_away = {table: stacks for table, stacks in known.items() if table in other_tables}
