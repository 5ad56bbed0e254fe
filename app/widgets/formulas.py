"""LaTeX typeset by ziamath on a thread of its own, and the result as a picture."""

import math
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QFontInfo, QImage, QPainter

_EM = 24  # the font size at which formulas are typeset, in pixels
_INLINE_SCALE, _DISPLAY_SCALE = (
    1.15,
    1.38,
)  # the mathematical font has smaller letters than the window's
_MAX_LETTERS, _MAX_EMS = 4000, 200
_MAX_INLINE_CALLS = 4_000_000  # the penalised cost, written out in full, takes a fifth of this
_POLL_MILLISECONDS = 15
_POOL = ThreadPoolExecutor(1, "typeset")  # ziamath's font is not safe to share between threads


@dataclass(frozen=True)
class Formula:
    """A typeset formula. Its lengths are in ems, and its ascent and descent from the baseline."""

    svg: bytes
    width: float
    ascent: float
    descent: float

    @property
    def height(self) -> float:
        return self.ascent + self.descent

    def image(self, em: float, colour: QColor, pixel_ratio: float) -> QImage:
        """The formula in one colour, at a font size of `em` pixels."""
        return _image(self, em, colour.rgba(), pixel_ratio)

    def draw(self, painter: QPainter, baseline: QPointF, em: float, colour: QColor) -> None:
        """Draw from the left end of the baseline, on whole device pixels so that it is sharp."""
        ratio = painter.device().devicePixelRatioF()
        left = round(baseline.x() * ratio)
        top = round(baseline.y() * ratio) - math.ceil(self.ascent * em * ratio)
        painter.drawImage(QPointF(left, top) / ratio, self.image(em, colour, ratio))


@lru_cache(128)
def _image(formula: Formula, em: float, rgba: int, pixel_ratio: float) -> QImage:
    from PySide6.QtSvg import QSvgRenderer

    scale = em * pixel_ratio
    top = -formula.ascent * scale % 1  # puts the baseline between two rows of pixels
    place = QRectF(0, top, formula.width * scale, formula.height * scale)
    image = QImage(place.toAlignedRect().size(), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    if not image.isNull():
        with QPainter(image) as painter:
            QSvgRenderer(formula.svg).render(painter, place)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(image.rect(), QColor.fromRgba(rgba))
    image.setDevicePixelRatio(pixel_ratio)
    return image


def em_beside(font: QFont, inline: bool = False) -> float:
    """The font size, in pixels, for a formula within or below a line of text in `font`."""
    return (_INLINE_SCALE if inline else _DISPLAY_SCALE) * QFontInfo(font).pixelSize()


@lru_cache(512)
def typeset(latex: str, inline: bool = False) -> Future[Formula | None]:
    """Start typesetting. The result is None for a formula that is wrong, huge or lacks a glyph."""
    return _POOL.submit(_typeset, latex, inline)


def stop_typesetting() -> None:
    """End the typesetting thread. The next formula starts another."""
    global _POOL
    _POOL.shutdown()
    _POOL = ThreadPoolExecutor(1, "typeset")


def when_done(
    futures: Sequence[Future[Formula | None]], owner: QObject, call: Callable[[], None]
) -> None:
    """Call on the GUI thread once every formula is typeset, unless `owner` has been deleted."""
    if all(each.done() for each in futures):
        call()
    else:
        QTimer.singleShot(_POLL_MILLISECONDS, owner, lambda: when_done(futures, owner, call))


def _typeset(latex: str, inline: bool) -> Formula | None:
    from ziamath.config import config
    from ziamath.zmath import Latex

    if len(latex) > _MAX_LETTERS:
        return None
    config.svg2 = False  # Qt places SVG 2's symbols wrongly
    calls = count()

    def limit_calls(*_: object) -> None:
        if next(calls) > _MAX_INLINE_CALLS:
            raise TimeoutError

    # Inline formulas come from users' files, and nested brackets or macros can take for ever.
    sys.setprofile(limit_calls if inline else None)
    try:
        laid_out = Latex(latex, size=_EM, inline=inline)
        svg = laid_out.svg().encode()
    except Exception:  # the parsers raise errors of many unrelated kinds
        return None
    finally:
        sys.setprofile(None)
    # An unknown command is left as it was typed, and a missing glyph is drawn as a box.
    names = (each.text or "" for each in laid_out.mathml.iter("mi"))
    is_unknown = any(name.startswith("\\") for name in names)
    letters = "".join("".join(laid_out.mathml.itertext()).split())
    if is_unknown or not all(map(laid_out.font.glyphindex, letters)):
        return None
    box, margin = laid_out.node.bbox, laid_out.margin
    lengths = box.xmax - box.xmin + margin, box.ymax, -box.ymin
    formula = Formula(svg, *((each + margin) / _EM for each in lengths))
    return formula if 0 < formula.width < _MAX_EMS and 0 < formula.height < _MAX_EMS / 10 else None
