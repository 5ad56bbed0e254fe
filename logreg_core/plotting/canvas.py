"""The drawing operations that charts are made of. The window and the report each implement them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np

from logreg_core.arrays import Matrix, Vector

Alignment = Literal["left", "centre", "right"]


class Colour(NamedTuple):
    """A colour of the theme by its role. "class" and "series" also take an index."""

    role: str
    number: int = 0
    opacity: float = 1.0

    def faded(self, opacity: float) -> "Colour":
        return self._replace(opacity=opacity)


TEXT, MUTED, BORDER, GRID, ACCENT, DANGER, CARD = map(
    Colour, ("text", "muted", "border", "grid", "accent", "danger", "card")
)


class Box(NamedTuple):
    """A rectangle in pixels, with y downwards."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


class Targets(NamedTuple):
    """Points that answer the pointer, with the text to show for each."""

    pixels: Matrix  # (points, 2)
    describe: Callable[[int], str]
    reach: tuple[float, float] = (14, 14)
    keys: Sequence[int] = ()  # what a click on each one selects


class Canvas(ABC):
    """A surface to draw on. It also keeps what a pointer needs: the targets and the x axis."""

    line_height: float

    def __init__(self) -> None:
        self.targets: list[Targets] = []
        self.x_at: Callable[[float], float] | None = None  # from a pixel, for the last x axis

    @abstractmethod
    def text_width(self, text: str, bold: bool = False) -> float: ...

    @abstractmethod
    def write(
        self, text: str, box: Box, colour: Colour, align: Alignment | None, bold: bool = False
    ) -> None:
        """Draw a line of text in a box of its size. With no alignment, it reads upwards."""

    @abstractmethod
    def line(self, points: Matrix, colour: Colour, width: float = 1, dashed: bool = False) -> None:
        """Draw a line through (points, 2)."""

    @abstractmethod
    def segments(self, ends: Matrix, colour: Colour, width: float = 1) -> None:
        """Draw separate lines, given as (lines, 2, 2)."""

    @abstractmethod
    def polygon(self, points: Matrix, colour: Colour) -> None:
        """Fill the shape with these corners, (points, 2)."""

    @abstractmethod
    def circles(
        self, centres: Matrix, radii: Vector, colour: Colour, inside: Colour | None = None
    ) -> None:
        """Draw a disc at each of (points, 2), or a ring if its `inside` has a colour."""

    def shows(self, top: float, bottom: float) -> bool:
        """Whether anything between these heights can be seen, and so is worth drawing."""
        return True

    def fill(self, box: Box, colour: Colour) -> None:
        left, top, right, bottom = box
        self.polygon(np.array([[left, top], [right, top], [right, bottom], [left, bottom]]), colour)

    def rule(self, box: Box, colour: Colour, width: float = 1, dashed: bool = False) -> None:
        """Draw a straight line from the first corner of a box to the opposite one."""
        self.line(np.array(box).reshape(2, 2), colour, width, dashed)

    def text_box(self, text: str, x: float, y: float, align: Alignment, bold: bool = False) -> Box:
        width, half = self.text_width(text, bold), self.line_height / 2
        left = x - width * {"left": 0, "centre": 0.5, "right": 1}[align]
        return Box(left, y - half, left + width, y + half)

    def text(
        self,
        text: str,
        x: float,
        y: float,
        colour: Colour = TEXT,
        align: Alignment = "left",
        bold: bool = False,
        room: float = np.inf,
    ) -> Box:
        """Draw text centred on the height `y`, shortened if it is wider than `room`."""
        text = self.elided(text, room, bold)
        box = self.text_box(text, x, y, align, bold)
        if text:
            self.write(text, box, colour, align, bold)
        return box

    def elided(self, text: str, room: float, bold: bool = False) -> str:
        """The text on one line, cut in the middle to fit a width."""
        text = shown = " ".join(text[:400].split())
        length = len(text)
        while shown and (width := self.text_width(shown, bold)) > room:
            length = min(length - 1, int(length * max(room, 0) / width) + 1)
            tail = length // 3
            shown = f"{text[: length - tail]}…{text[len(text) - tail :]}" if length > 0 else ""
        return shown


class Chart(Protocol):
    """A picture that lays itself out in any box."""

    @property
    def title(self) -> str: ...

    def height_for(self, canvas: Canvas, width: float) -> float:
        """The least height in which it is legible at this width."""

    def draw(self, canvas: Canvas, box: Box) -> None: ...


LegendItems = Sequence[tuple[str, Colour]]
_SWATCH, _GAP, _LONGEST_ITEM = 14, 14, 190


def heading_height(canvas: Canvas, title: str, legend: LegendItems, width: float) -> float:
    """The height that `draw_heading` takes."""
    lines = max((line + 1 for _, line, _ in _legend_places(canvas, legend, width)), default=0)
    return (canvas.line_height + 6) * bool(title) + (canvas.line_height + 2) * lines + 4


def draw_heading(canvas: Canvas, box: Box, title: str, legend: LegendItems, note: str = "") -> Box:
    """Draw a title, a note beside it if there is room, and a legend. Return the box below them."""
    y = box.top + canvas.line_height / 2 + 1
    if title:
        end = canvas.text(title, box.left, y, bold=True, room=box.width).right
        if end + 24 + canvas.text_width(note) < box.right:
            canvas.text(note, box.right, y, MUTED, "right")
        y += canvas.line_height + 6
    for (_, colour), (x, line, text) in zip(
        legend, _legend_places(canvas, legend, box.width), strict=True
    ):
        at = y + line * (canvas.line_height + 2)
        canvas.circles(np.array([[box.left + x + 5, at]]), np.array([4.5]), colour)
        canvas.text(text, box.left + x + _SWATCH, at)
    return box._replace(top=box.top + heading_height(canvas, title, legend, box.width))


def _legend_places(
    canvas: Canvas, legend: LegendItems, width: float
) -> Iterator[tuple[float, int, str]]:
    x, line = 0.0, 0
    longest = _LONGEST_ITEM if len(legend) > 2 else max(_LONGEST_ITEM, width / 2 - _GAP)
    for name, _ in legend:
        text = canvas.elided(name, min(longest, width) - _SWATCH)
        needed = _SWATCH + canvas.text_width(text)
        x, line = (0.0, line + 1) if x and x + needed > width else (x, line)
        yield x, line, text
        x += needed + _GAP
