"""The key to a boundary plot. It sits outside the plot, where it hides no row."""

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel

from app.markers import marker
from app.text import escaped, shortened
from app.theme import theme
from logreg_core.data.classes import REST
from logreg_core.data.problem import Problem

_MOST_CLASSES = 12


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setMinimumWidth(1)
        self.setAccessibleName("Legend")

    def show_problem(self, problem: Problem) -> None:
        classes = problem.classes
        names = [shortened(name, 30 if len(classes.names) < 5 else 16) for name in classes.names]
        if len(names) == 2:
            names[1] += " (positive)"
        named = list(zip(classes.levels, names, strict=True))[:_MOST_CLASSES]
        entries = [_entry(marker(level), name, theme().text) for level, name in named]
        if len(names) > len(named):
            entries.append(f"and {len(names) - len(named)} more")
        if problem.test.rows:
            entries.append(_entry(marker(REST, "hollow"), "hollow: test row", theme().muted))
        entries.append(_entry(marker(0, "ring", 6), "misclassified", theme().muted))
        self.setText("&nbsp;&nbsp;&nbsp; ".join(entries))


def _entry(picture: QPixmap, text: str, colour: str) -> str:
    buffer = QBuffer()
    picture.save(buffer, "PNG")
    unbroken = escaped(text).replace(" ", "&nbsp;").replace("…", "…&#8288;")
    source = f"data:image/png;base64,{buffer.data().toBase64().toStdString()}"
    return (
        f'<span style="white-space: pre; color: {colour}">'
        f'<img src="{source}" width="16" height="16" align="top">&nbsp;{unbroken}</span>'
    )
