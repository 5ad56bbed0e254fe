"""Tables that stay on offer after another is opened, because nothing else could bring them back."""

from itertools import count

from logreg_core.data.source import Shape
from logreg_core.data.table import Table
from logreg_core.live.setup import Setup


def built_in_name(table: Table) -> str | None:
    source = table.origin.source if table.origin and not table.is_edited else None
    name = source.name if isinstance(source, Shape) else source
    return name if isinstance(name, str) else None


class OpenTables:
    """Every edited table, and the last of the user's own that was not edited."""

    def __init__(self) -> None:
        self.setups: list[Setup] = []

    @property
    def edited(self) -> list[Setup]:
        return [each for each in self.setups if each.table.is_edited]

    def swap(self, put_away: Setup, taken_out: Table) -> None:
        if built_in_name(put_away.table) is None:
            self.setups = [put_away, *(self.setups if put_away.table.is_edited else self.edited)]
        self.setups = [each for each in self.setups if each.table is not taken_out]

    def name_for_edited(self, table: Table) -> str:
        taken = {each.table.name for each in self.setups}
        numbers = ("" if n == 1 else f" {n}" for n in count(1))
        names = (f"Drawing{n}" if table.is_canvas else f"{table.name} (edited{n})" for n in numbers)
        return next(name for name in names if name not in taken)
