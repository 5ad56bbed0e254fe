"""The key to a plot. It sits outside the plot, where it hides no row."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtWidgets import QLabel

from app.markers import Look, marker
from app.text import escaped, shortened
from app.theme import Theme, theme
from logreg_core.data.classes import REST
from logreg_core.data.problem import Problem

_MOST_CLASSES = 12


class Entry(NamedTuple):
    text: str
    level: int = 0
    look: Look | None = None  # None for text alone

    @property
    def size(self) -> float:
        return 9 if self.look in ("solid", "hollow") else 6


def class_entries(problem: Problem, with_rings: bool = True) -> list[Entry]:
    classes = problem.classes
    names = [shortened(name, 30 if len(classes.names) < 5 else 16) for name in classes.names]
    if len(names) == 2:
        names[1] += " (positive)"
    named = list(zip(names, classes.levels, strict=True))[:_MOST_CLASSES]
    entries = [Entry(name, level, "solid") for name, level in named]
    if len(names) > len(named):
        entries.append(Entry(f"and {len(names) - len(named)} more"))
    if problem.test.rows:
        entries.append(Entry("test row", REST, "hollow"))
    return [*entries, Entry("misclassified", 0, "ring")] if with_rings else entries


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.entries: list[Entry] = []
        self.setMinimumWidth(1)
        self.setAccessibleName("Legend")

    def show_entries(self, entries: list[Entry]) -> None:
        self.entries, side = entries, self.fontMetrics().height() + 2
        self.setText("&nbsp;&nbsp; ".join(_as_html(each, side, theme()) for each in entries))


@lru_cache
def _as_html(entry: Entry, side: int, colours: Theme) -> str:
    unbroken = escaped(entry.text).replace(" ", "&nbsp;").replace("…", "…&#8288;")
    if entry.look is None:
        return unbroken
    buffer = QBuffer()
    marker(entry.level, entry.look, entry.size, side / 8).save(buffer, "PNG")
    source = f"data:image/png;base64,{buffer.data().toBase64().toStdString()}"
    colour = colours.text if entry.look == "solid" else colours.muted
    return (
        f'<span style="white-space: pre; color: {colour}">'
        f'<img src="{source}" width="{side}" height="{side}" align="top">&nbsp;{unbroken}</span>'
    )
