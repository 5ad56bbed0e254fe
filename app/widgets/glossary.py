"""The glossary's terms: finding them in text, underlining them, and explaining them in tooltips."""

import html
import math
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple, cast

from PySide6.QtCore import QBuffer, QEvent, QLineF, QObject, QPoint, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QCursor,
    QFont,
    QFontInfo,
    QFontMetricsF,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QTextLayout,
    QTextLine,
    QTextOption,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from .formulas import Formula, em_beside, typeset, when_done
from .theme import theme

_WORD, _BETWEEN_WORDS = re.compile(r"\w+"), re.compile(r"[\s\-–'’]+")
_MAX_WORDS, _MAX_LETTERS = 5, 3000  # of a term, and of the text that is searched
_MAX_DEFINITIONS = 3  # in one tooltip
_TIP_WIDTH = 320  # pixels
_users_names: set[str] = set()


@dataclass(frozen=True)
class Term:
    """An entry of assets/glossary.toml, which describes the fields."""

    name: str
    means: str
    synonyms: Sequence[str] = ()
    forms: Sequence[str] = ()
    formula: str = ""
    common: bool = False

    @property
    def title(self) -> str:
        return self.name if self.name.startswith("p-") else self.name[0].upper() + self.name[1:]


class Mention(NamedTuple):
    """Where a term is drawn. One that wraps has a mention on each line."""

    term: Term
    place: QRectF
    is_underlined: bool


@cache
def glossary() -> list[Term]:
    """Every term, in the order of the file."""
    entries = tomllib.loads((files("logreg_assets") / "glossary.toml").read_text(encoding="utf-8"))
    return [Term(name, **fields) for name, fields in entries.items()]


def _key(words: str) -> str:
    return _BETWEEN_WORDS.sub(" ", words.lower()).replace("iz", "is")


@cache
def _terms_by_key() -> dict[str, Term]:
    forms = {
        _key(form): term for term in glossary() for form in (term.name, *term.synonyms, *term.forms)
    }
    return {f"{key}s": term for key, term in forms.items() if len(key) > 2} | forms


def set_users_names(names: Iterable[str]) -> None:
    """Leave the table's own names unexplained: its column "weight" is not a model's weight."""
    _users_names.clear()
    _users_names.update(_key(name).rstrip(")") for name in names)
    _find.cache_clear()
    _mentions_in_text.cache_clear()


@lru_cache(1024)
def _find(text: str) -> list[tuple[Term, int, int]]:
    """Each term with its start and end. Where several start at a word, the longest is taken."""
    found, terms, end = [], _terms_by_key(), 0
    words = list(_WORD.finditer(text, 0, _MAX_LETTERS))
    for n, first in enumerate(words):
        if first.start() < end:
            continue
        for last in reversed(words[n : n + _MAX_WORDS]):
            key = _key(text[first.start() : last.end()])
            if key in _users_names or key in terms:
                end = last.end()
                if key not in _users_names:
                    found.append((terms[key], first.start(), end))
                break
    return found


def terms_in(text: str) -> list[Term]:
    """The terms in a text, each once."""
    return list({term.name: term for term, _, _ in _find(text)}.values())


def utf16_length(text: str) -> int:
    """The length of a text as Qt counts it, with two for a character such as an emoji."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def x_in_line(line: QTextLine, position: int) -> float:
    """The x of a position in the text, or of the line's nearer end."""
    return cast(tuple[float, int], line.cursorToX(position))[0]


def mentions_in_layout(layout: QTextLayout, corner: QPointF) -> list[Mention]:
    """The terms of text that is laid out and drawn at `corner`."""
    text, mentions, seen = layout.text(), [], set()
    for term, *ends in _find(text):
        start, end = (utf16_length(text[:each]) for each in ends)
        first, last = (layout.lineForTextPosition(at).lineNumber() for at in (start, end - 1))
        for line in map(layout.lineAt, range(first, last + 1)):
            left, right = x_in_line(line, start), x_in_line(line, end)
            place = QRectF(left, line.y(), right - left, line.height()).translated(corner)
            mentions.append(Mention(term, place, not term.common and term.name not in seen))
        seen.add(term.name)
    return mentions


def mentions_in_text(
    text: str, font: QFont, room: QRectF, alignment: Qt.AlignmentFlag, wrap: bool = False
) -> list[Mention]:
    """The terms of plain text, where `QPainter.drawText` puts them."""
    if not _find(text):
        return []
    return _mentions_in_text(text, QFont(font), room.getRect(), alignment, wrap)


@lru_cache(256)
def _mentions_in_text(
    text: str,
    font: QFont,
    bounds: tuple[float, float, float, float],
    alignment: Qt.AlignmentFlag,
    wrap: bool,
) -> list[Mention]:
    room = QRectF(*bounds)
    layout, option = QTextLayout(text.replace("\n", "\u2028"), font), QTextOption(alignment)
    option.setWrapMode(QTextOption.WrapMode.WordWrap if wrap else QTextOption.WrapMode.ManualWrap)
    layout.setTextOption(option)
    leading = QFontMetricsF(font).leading()
    height = -leading
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(room.width())
        line.setPosition(QPointF(0, math.ceil(height + leading)))
        height = line.y() + line.ascent() + line.descent()
    layout.endLayout()
    share = 0.5 if alignment & Qt.AlignmentFlag.AlignVCenter else 0
    share = 1 if alignment & Qt.AlignmentFlag.AlignBottom else share
    return mentions_in_layout(layout, room.topLeft() + QPointF(0, share * (room.height() - height)))


def terms_at(mentions: Iterable[Mention], point: QPointF) -> list[Term]:
    """The term at a point, as a list that is empty if there is none."""
    return [each.term for each in mentions if each.place.contains(point)][:1]


def underline(painter: QPainter, mentions: Iterable[Mention]) -> None:
    """Draw a faint dotted line under each mention that takes one."""
    colour = QColor(theme().muted)
    colour.setAlphaF(0.7)
    pen = QPen(colour, 1, c=Qt.PenCapStyle.FlatCap)
    pen.setDashPattern([1, 2])
    painter.setPen(pen)
    for _, place, is_underlined in mentions:
        if is_underlined:
            y = math.floor(place.bottom()) - 0.5
            painter.drawLine(QLineF(round(place.left()), y, place.right(), y))


def formula_html(formula: Formula, widest: float = math.inf) -> str:
    """A formula as an HTML picture, in the theme's colour and sharp on every screen."""
    em = min(em_beside(QApplication.font()) * theme().zoom, widest / formula.width)
    ratio = max(screen.devicePixelRatio() for screen in QApplication.screens())
    image, png = formula.image(em, QColor(theme().text), ratio), QBuffer()
    size = image.deviceIndependentSize().toSize()
    image.save(png, "PNG")  # type: ignore[call-overload]
    source = f"data:image/png;base64,{png.data().toBase64().toStdString()}"
    return f'<img src="{source}" width="{size.width()}" height="{size.height()}">'


def with_definitions(tip: str, terms: Sequence[Term], widget: QWidget | None = None) -> str:
    """An HTML tooltip followed by definitions, to be shown now.

    A formula that is not typeset yet is added to the tooltip on screen as soon as it is.
    """
    terms = terms[:_MAX_DEFINITIONS]
    if not terms:
        return tip
    futures = {term.name: typeset(term.formula) for term in terms if term.formula}
    ready = {name: future.result() for name, future in futures.items() if future.done()}
    width, parts = round(_TIP_WIDTH * theme().zoom), []
    if tip:
        parts.append(f"<p>{tip.removeprefix('<qt>').removesuffix('</qt>')}</p>")
    for term in terms:
        parts.append(f"<p><b>{html.escape(term.title)}</b><br>{html.escape(term.means)}</p>")
        if formula := ready.get(term.name):
            parts.append(f'<p align="center">{formula_html(formula, width)}</p>')
    size = round(QFontInfo(QApplication.font()).pixelSize() * theme().zoom)
    cell = f'<td style="font-size: {size}px">{"".join(parts)}</td>'
    text = f'<qt><table width="{width}"><tr>{cell}</tr></table></qt>'

    def add_formulas() -> None:
        if QToolTip.isVisible() and QToolTip.text() == text:
            QToolTip.showText(QCursor.pos(), with_definitions(tip, terms), owner)

    owner = widget or QApplication.activeWindow()
    if owner and len(ready) < len(futures):
        when_done(list(futures.values()), owner, add_formulas)
    return text


def explain(widget: QWidget, place: QPoint, terms: Sequence[Term], tip: str = "") -> bool:
    """Show any terms in a tooltip at a place on the screen, and return whether there were any."""
    if terms:
        QToolTip.showText(place, with_definitions(tip, terms, widget), widget)
    return bool(terms)


class TermTips(QObject):
    """Explains the terms that `find` gives for a point of a widget, on hover or click."""

    def __init__(
        self, widget: QWidget, find: Callable[[QPointF], Sequence[Term]], on_click: bool = True
    ) -> None:
        super().__init__(widget)
        self._find, self._on_click = find, on_click
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        widget = cast(QWidget, watched)
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            terms = self._find(QPointF(event.pos()))
            return explain(widget, event.globalPos(), terms, widget.toolTip())
        if (
            isinstance(event, QMouseEvent)
            and event.type() == QEvent.Type.MouseButtonRelease
            and event.button() == Qt.MouseButton.LeftButton
            and self._on_click
        ):
            # Deferred, as Qt hides any tooltip each time that the release passes to a parent.
            place, terms = event.globalPosition().toPoint(), self._find(event.position())
            QTimer.singleShot(0, widget, lambda: explain(widget, place, terms))
        return False
