"""Labels that show a formula, or a caption with emphasis and inline formulas."""

import math
import re
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QSize, Qt, QTimer
from PySide6.QtGui import (
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from .basic import TermLabel
from .formulas import Formula, em_beside, typeset, when_done
from .glossary import Mention, mentions_in_layout, underline, utf16_length, x_in_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_MAX_INLINE_FORMULAS, _MAX_INLINE_HEIGHT = 20, 4  # the height is in ems
_PLACEHOLDER = "x"  # stands for a formula in the layout: invisible, and widened to fit
# Pandoc's rule, by which "$5 or $10" is no formula.
_INLINE_FORMULA = re.compile(r"\$(?![\s$])((?:\\.|[^$\\])+)(?<!\s)\$(?!\d)")
# An escaped mark, or one that plain text uses too: in a_name, in a*b, or standing alone.
_LITERAL = re.compile(r"\\([$*`])|(_+|(?<=[\w)])\*+(?=[\w(]))")


def latex_text(text: str) -> str:
    """LaTeX for any text, upright. A formula with a letter that the font lacks is not typeset."""
    # ziamath goes through MathML, where a character reference is never taken for markup.
    letters = " ".join(text.split()).replace("-", "‐")  # it would draw a hyphen as a rule
    safe = re.sub(r"[^A-Za-z0-9 ]", lambda letter: f"&#x{ord(letter[0]):X};", letters)
    return rf"\text{{{safe or ' '}}}"


class FormulaLabel(QWidget):
    """A centred formula, `lines` of text high, which shrinks to fit."""

    def __init__(self, lines: float = 2.0) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.latex = self.plain = ""
        self.formula: Formula | None = None  # None while the plain text shows
        self._lines, self._typeset_latex, self._is_waiting = lines, "", False

    def set_latex(self, latex: str, plain: str) -> None:
        """Show a formula. `plain` describes it, and shows if there is nothing typeset to show."""
        if (latex, plain) != (self.latex, self.plain):
            self.latex, self.plain = latex, plain
            self.setAccessibleDescription(plain)
            if not latex or not self.isVisible():  # otherwise the last one stays, to avoid flicker
                self.formula, self._typeset_latex = None, ""
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, math.ceil(self._lines * self.fontMetrics().height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.latex != self._typeset_latex and not self._is_waiting:
            self._is_waiting = True
            QTimer.singleShot(0, self, self._typeset)  # after the window's paint
        formula, colour = self.formula, self.palette().color(self.foregroundRole())
        with QPainter(self) as painter:
            if formula is None:
                text = self.fontMetrics().elidedText(
                    self.plain, Qt.TextElideMode.ElideRight, self.width()
                )
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)
                return
            fitting = (self.width() - 2) / formula.width, (self.height() - 2) / formula.height
            em = max(1, min(em_beside(self.font()), *fitting))
            left = (self.width() - em * formula.width) / 2
            baseline = (self.height() + em * (formula.ascent - formula.descent)) / 2
            formula.draw(painter, QPointF(left, baseline), em, colour)

    def _typeset(self) -> None:
        latex, future = self.latex, typeset(self.latex)

        def show() -> None:
            self._typeset_latex, self._is_waiting = latex, False
            self.formula = future.result() if latex and self.latex else None
            self.update()

        when_done([future], self, show)


@dataclass(frozen=True)
class Span:
    """A piece of a caption in one style. A formula's text is its source, with the dollar signs."""

    text: str
    kind: str = "text"  # or "code_inline" or "formula"
    is_italic: bool = False
    is_bold: bool = False


def _formula_or_literal(state: "StateInline", silent: bool) -> bool:
    """A markdown-it rule for $formulas$, and for marks that stay as they were typed."""
    if match := _INLINE_FORMULA.match(state.src, state.pos, state.posMax):
        kind, content = "formula", match[0]
    elif match := _LITERAL.match(state.src, state.pos, state.posMax):
        kind, content = "text", match[1] or match[2]
    else:
        return False
    if not silent:
        state.push(kind, "", 0).content = content
    state.pos = match.end()
    return True


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable(["emphasis", "backticks"])
    parser.inline.ruler.before("backticks", "formula_or_literal", _formula_or_literal)
    return parser


def spans_of(markdown: str) -> list[Span]:
    """A caption's pieces, each in one style."""
    if not re.search(r"[*`$]", markdown):  # spares most captions the import
        return [Span(markdown)]
    spans, depth = [], {"em": 0, "strong": 0}
    for token in _parser().parseInline(markdown)[0].children or ():
        if token.nesting:
            depth[token.tag] += token.nesting
        elif token.content:
            spans.append(Span(token.content, token.type, depth["em"] > 0, depth["strong"] > 0))
    return spans


def inline_formulas(spans: list[Span]) -> dict[str, Future[Formula | None]]:
    """Start typesetting a caption's formulas. The keys are their sources."""
    sources = [span.text for span in spans if span.kind == "formula"]
    return {each: typeset(each[1:-1], True) for each in sources[:_MAX_INLINE_FORMULAS]}


def usable_formulas(futures: dict[str, Future[Formula | None]]) -> dict[str, Formula]:
    """Wait for the formulas, and return those that were typeset and fit in a line of text."""
    return {
        source: formula
        for source, future in futures.items()
        if (formula := future.result()) and formula.height < _MAX_INLINE_HEIGHT
    }


class RichLabel(TermLabel):
    """A word-wrapping label for *emphasis*, **bold**, `code` and $formulas$.

    All else is shown as it was typed. `text()` is the caption without the marks of emphasis.
    """

    def __init__(self, name: str = "") -> None:
        super().__init__(name=name, wrap=True)
        self.markdown = ""
        self.formulas: dict[str, Formula] = {}  # those that are typeset, by their source
        self._spans: list[Span] = []

    def set_markdown(self, text: str) -> None:
        if text == self.markdown:
            return
        self.markdown, self._spans, self.formulas = text, spans_of(text), {}
        self.setText("".join(span.text for span in self._spans))
        futures = inline_formulas(self._spans)

        def show() -> None:
            if self.markdown == text:
                self.formulas = usable_formulas(futures)
                self.updateGeometry()
                self.update()

        when_done(list(futures.values()), self, show)

    def heightForWidth(self, width: int) -> int:
        self.ensurePolished()
        frame = self.size() - self.contentsRect().size()
        return math.ceil(self._lay_out(width - frame.width())[2]) + frame.height()

    def sizeHint(self) -> QSize:
        return QSize(0, self.heightForWidth(self.width()))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def mentions(self) -> list[Mention]:
        layout, _, height = self._lay_out(self.contentsRect().width())
        return mentions_in_layout(layout, self._corner(height))

    def _corner(self, height: float) -> QPointF:
        room = self.contentsRect()
        return QPointF(room.left(), room.top() + max(0, (room.height() - height) // 2))

    def paintEvent(self, event: QPaintEvent) -> None:
        layout, formulas, height = self._lay_out(self.contentsRect().width())
        corner, colour = self._corner(height), self.palette().color(self.foregroundRole())
        with QPainter(self) as painter:
            self.drawFrame(painter)
            painter.setPen(colour)
            layout.draw(painter, corner)
            for position, (formula, em) in formulas.items():
                line = layout.lineForTextPosition(position)
                left = x_in_line(line, position)
                formula.draw(painter, corner + QPointF(left, line.y() + line.ascent()), em, colour)
            underline(painter, mentions_in_layout(layout, corner))

    def _lay_out(self, width: int) -> tuple[QTextLayout, dict[int, tuple[Formula, float]], float]:
        """The lines, each formula with its font size by position in them, and their height."""
        text, ranges, formulas = "", [], {}
        for span in self._spans:
            style, piece = QTextCharFormat(), span.text.replace("\n", "\u2028")
            if formula := self.formulas.get(span.text) if span.kind == "formula" else None:
                piece, em = (
                    _PLACEHOLDER,
                    min(em_beside(self.font(), inline=True), max(width, 1) / formula.width),
                )
                formulas[utf16_length(text)] = formula, em
                spacing = em * formula.width - QFontMetricsF(self.font()).horizontalAdvance(piece)
                style.setFontLetterSpacingType(QFont.SpacingType.AbsoluteSpacing)
                style.setFontLetterSpacing(spacing)
                style.setForeground(Qt.GlobalColor.transparent)
            else:
                style.setFontItalic(span.is_italic)
                if span.is_bold:
                    style.setFontWeight(QFont.Weight.Bold)
                if span.kind == "code_inline":
                    fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
                    style.setFontFamilies(fixed.families())
            ranges.append(each := QTextLayout.FormatRange())
            each.start, each.length, each.format = utf16_length(text), utf16_length(piece), style
            text += piece

        layout, bottom = QTextLayout(text, self.font()), 0.0
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.setFormats(ranges)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            held = [
                each
                for at, each in formulas.items()
                if 0 <= at - line.textStart() < line.textLength()
            ]
            baseline = bottom + round(max([line.ascent(), *(f.ascent * em for f, em in held)]))
            line.setPosition(QPointF(0, baseline - line.ascent()))
            bottom = baseline + math.ceil(
                max([line.descent(), *(f.descent * em for f, em in held)])
            )
        layout.endLayout()
        return layout, formulas, bottom
