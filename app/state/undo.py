"""What has been done by hand, and undone, in each table."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from logreg_core.data.table import Table
from logreg_core.live.takes import Take

_FEWEST, _MOST, _MOST_CELLS = 10, 200, 25_000_000
_WITH_RUNS = 20  # earlier entries keep only their setup


class Before(NamedTuple):
    take: Take
    of_points: bool  # or else of weights


@dataclass
class Stacks:
    undos: list[Before] = field(default_factory=list)
    redos: list[Before] = field(default_factory=list)

    def note(self, before: Before) -> None:
        table = before.take.setup.table
        affordable = _MOST_CELLS // (1 + table.rows * len(table.columns))
        kept = [*self.undos, before][-min(max(affordable, _FEWEST), _MOST) :]
        early = [Before(Take(take.setup), of_points) for take, of_points in kept[:-_WITH_RUNS]]
        self.undos, self.redos = early + kept[-_WITH_RUNS:], []


class UndoHistory:
    def __init__(self) -> None:
        self.current = Stacks()
        self._put_away: dict[Table, Stacks] = {}

    def swap(self, put_away: Table, taken_out: Table, shelved: Collection[Table]) -> None:
        """A table keeps its stacks for as long as it is on the shelf."""
        known = self._put_away | {put_away: self.current}
        self.current = known.get(taken_out, Stacks())
        self._put_away = {table: stacks for table, stacks in known.items() if table in shelved}
