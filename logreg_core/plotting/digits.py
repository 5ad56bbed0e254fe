"""Charts of a model of images: its weights, its misclassified rows, and a pad to draw on."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.pixels import PixelGrid
from logreg_core.data.preprocessing import term_values
from logreg_core.data.problem import Problem
from logreg_core.formatting import counted, short_number
from logreg_core.model.metrics import Evaluation
from logreg_core.model.prediction import Model, completed, inputs_of
from logreg_core.plotting.canvas import (
    ACCENT,
    BORDER,
    GRID,
    MUTED,
    TEXT,
    Box,
    Canvas,
    Colour,
    Targets,
    draw_heading,
    heading_height,
)
from logreg_core.plotting.handwriting import ImageStyle

POSITIVE, NEGATIVE = Colour("series", 1), Colour("series", 0)

_GAP = 6
_MAX_MISCLASSIFIED = 80  # of the test rows, and of the training rows
_SATURATED_SHARE = 0.01  # of the weights, so that a few large ones do not leave the others pale
_MIN_TILE, _MAX_TILE = 34, 64  # the side of a misclassified image


@dataclass(frozen=True, eq=False)
class ImageProblem:
    """A problem whose rows are images, with the conversions between its terms and pixels."""

    problem: Problem
    grid: PixelGrid

    @cached_property
    def pixel_terms(self) -> Indices:
        """Each pixel's place in θ, as (height, width), or 0 for a pixel that is not a feature."""
        terms = enumerate(self.problem.terms, start=1)
        places = {term.powers[0][0].feature: n for n, term in terms if term.is_linear}
        return np.array([[places.get(n, 0) for n in line] for line in self.grid.columns.tolist()])

    def weight_images(self, theta: Matrix) -> Matrix:
        """θ as (scores, height, width), with the sign that more ink gives to the score."""
        sign = np.sign(self.grid.ink - self.grid.background)
        return np.asarray(sign * theta[:, self.pixel_terms] * (self.pixel_terms > 0))

    def image_of(self, strokes: Sequence[Matrix]) -> Matrix:
        """A drawing as an image in the style of the table's."""
        return self._style.image_of(strokes)

    def terms_of(self, image: Matrix) -> Vector:
        """The row of X for an image. Features other than pixels take their typical values."""
        grid, problem = self.grid, self.problem
        values = grid.background + image.ravel() * (grid.ink - grid.background)
        pixels = dict(zip(grid.columns.ravel().tolist(), values.tolist(), strict=True))
        with np.errstate(all="ignore"):
            row = completed(problem, pixels | self._other_inputs)
            return np.concatenate([np.ones(1), *term_values(problem.terms, row, slice(None))])

    @cached_property
    def _style(self) -> ImageStyle:
        return ImageStyle.of(self.grid.sample(self.problem.table))

    @cached_property
    def _other_inputs(self) -> dict[int, float]:
        others = [n for n in self.problem.inputs if n not in self.grid.column_set]
        return {each.feature: each.typical for each in inputs_of(self.problem, others)}


class Tile(NamedTuple):
    """An image in a box. A value's size, up to 1, is the opacity of its sign's colour."""

    box: Box
    values: Matrix
    positive: Colour = TEXT
    negative: Colour = TEXT


class ImageChart(ABC):
    """A chart that leaves room for its `tiles`, since a `Canvas` cannot paint images."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def tiles(self, canvas: Canvas, box: Box) -> list[Tile]: ...

    @abstractmethod
    def draw(self, canvas: Canvas, box: Box) -> None: ...

    def height_for(self, canvas: Canvas, width: float) -> float:
        return 3 * canvas.line_height

    def below_title(self, canvas: Canvas, box: Box) -> Box:
        return box._replace(top=box.top + heading_height(canvas, self.title, (), box.width) - 4)


@dataclass(frozen=True, eq=False)
class WeightImages(ImageChart):
    """An image of each score's weights, all on the diverging scale that the key shows."""

    images: ImageProblem
    theta: Matrix

    @property
    def title(self) -> str:
        return "Weights"

    @cached_property
    def weights(self) -> Matrix:
        return np.nan_to_num(self.images.weight_images(self.theta), posinf=0, neginf=0)

    @cached_property
    def limit(self) -> float:
        """The size of weight that has the full colour, to two digits, or 0 if all are 0."""
        sizes = np.sort(np.abs(self.weights[self.weights != 0]))
        return float(f"{sizes[int(len(sizes) * (1 - _SATURATED_SHARE))]:.2g}") if len(sizes) else 0

    def tiles(self, canvas: Canvas, box: Box) -> list[Tile]:
        shades = [*self.weights / (self.limit or 1), np.linspace(-1, 1, 33)[None]]
        boxes = self._boxes(canvas, box) + [self._key(canvas, box)] * bool(self.limit)
        return [Tile(*each, POSITIVE, NEGATIVE) for each in zip(boxes, shades, strict=False)]

    def draw(self, canvas: Canvas, box: Box) -> None:
        draw_heading(canvas, box, self.title, ())
        names, boxes = self.images.problem.classes.names, self._boxes(canvas, box)
        for name, tile in zip(
            names if len(names) > 2 else [f"{names[1]} against {names[0]}"], boxes, strict=True
        ):
            _draw_frame(canvas, tile)
            room = tile.width + _GAP if len(boxes) > 1 else box.width
            _draw_label(canvas, tile, name, room)
        if self.limit:
            key, limit = self._key(canvas, box), short_number(self.limit)
            canvas.text(f"≤ −{limit}", key.left - 4, key.centre[1], MUTED, "right")
            canvas.text(f"≥ {limit}", key.right + 4, key.centre[1], MUTED)

    def _boxes(self, canvas: Canvas, box: Box) -> list[Box]:
        room, (count, height, width) = self.below_title(canvas, box), self.weights.shape
        across, side = _largest_tiles(canvas, room, count, height / width)
        spare = room.width - across * (side + _GAP) + _GAP
        room = room._replace(left=room.left + spare // 2 * (count == 1))
        return _tile_boxes(canvas, room, count, across, side, height / width)

    def _key(self, canvas: Canvas, box: Box) -> Box:
        # Room for the longest label, so that the key stands still while the weights grow.
        right, y = box.right - canvas.text_width("≥ 0.0088") - 4, box.top + canvas.line_height / 2
        return Box(right - min(box.width / 4, 120), y - 4, right, y + 6)


class ImageGroup(NamedTuple):
    """The misclassified test or training rows: how many there are, and the first of them."""

    summary: str
    total: int
    rows: Indices  # in training order
    predicted: Indices
    images: Matrix


def examples(images: ImageProblem) -> list[ImageGroup]:
    """The first training rows of each class in turn, to show until there is a model to judge."""
    problem = images.problem
    labels = problem.labels[: min(problem.train.n_rows, 20 * _MAX_MISCLASSIFIED)]
    turns = (labels[:, None] == np.arange(labels.max(initial=0) + 1)).cumsum(axis=0)[
        np.arange(len(labels)), labels
    ]
    rows = np.lexsort((labels, turns))[:_MAX_MISCLASSIFIED]
    pictures = images.grid.images(problem.table, problem.table_rows[rows])
    return [
        ImageGroup(counted(problem.train.n_rows, "training row"), 0, rows, labels[rows], pictures)
    ]


def misclassified(images: ImageProblem, evaluation: Evaluation) -> list[ImageGroup]:
    """The misclassified test rows, if there are test rows, and then the training rows."""
    problem, groups = images.problem, []
    wrong = np.flatnonzero(evaluation.predicted != problem.labels)
    is_test = wrong >= problem.train.n_rows
    for noun, rows, n_rows in (
        ("test row", wrong[is_test], problem.test.n_rows),
        ("training row", wrong[~is_test], problem.train.n_rows),
    ):
        if n_rows:
            summary, first = f"{len(rows):,} of {counted(n_rows, noun)}", rows[:_MAX_MISCLASSIFIED]
            pictures = images.grid.images(problem.table, problem.table_rows[first])
            groups.append(
                ImageGroup(summary, len(rows), first, evaluation.predicted[first], pictures)
            )
    return groups


@dataclass(frozen=True, eq=False)
class MisclassifiedImages(ImageChart):
    """As many misclassified images as fit, each labelled with its true and predicted class."""

    problem: Problem
    groups: Sequence[ImageGroup]
    selected: Collection[int] = ()  # rows of the table
    are_examples: bool = False  # as they are before the first step

    @property
    def title(self) -> str:
        return "Examples" if self.are_examples else "Misclassified"

    def tiles(self, canvas: Canvas, box: Box) -> list[Tile]:
        return [
            Tile(*each)
            for group, _, boxes in self._places(canvas, box)
            for each in zip(boxes, group.images, strict=False)
        ]

    def draw(self, canvas: Canvas, box: Box) -> None:
        draw_heading(canvas, box, self.title, (), "" if self.are_examples else "true → predicted")
        for group, y, boxes in self._places(canvas, box):
            end = canvas.text(group.summary, box.left, y, MUTED, room=box.width).right
            shown = f" (first {len(boxes)})"
            if 0 < len(boxes) < group.total and end + canvas.text_width(shown) < box.right:
                canvas.write(shown, canvas.text_box(shown, end, y, "left"), MUTED, "left")
            if boxes:
                self._draw_group(canvas, group, boxes)

    def _draw_group(self, canvas: Canvas, group: ImageGroup, boxes: list[Box]) -> None:
        problem, names = self.problem, self.problem.classes.names
        labels, keys = problem.labels[group.rows], problem.table_rows[group.rows].tolist()
        for tile, key, true, predicted in zip(boxes, keys, labels, group.predicted, strict=False):
            _draw_frame(canvas, tile, key in self.selected)
            text = names[true] if true == predicted else f"{names[true]}→{names[predicted]}"
            _draw_label(canvas, tile, text, tile.width + _GAP)

        def describe(n: int) -> str:
            true, predicted = (
                problem.classes.titles[each[n]] for each in (labels, group.predicted)
            )
            mistake = "" if self.are_examples else f", misclassified as {predicted}"
            return f"Row {problem.row_name(group.rows[n])}: {true}{mistake}"

        centres, reach = np.array([each.centre for each in boxes]), boxes[0]
        canvas.targets.append(Targets(centres, describe, (reach.width / 2, reach.height / 2), keys))

    def _places(self, canvas: Canvas, box: Box) -> list[tuple[ImageGroup, float, list[Box]]]:
        """Each group that there is room for, with the height of its summary and its boxes."""
        room, line = self.below_title(canvas, box), canvas.line_height
        places: list[tuple[ImageGroup, float, list[Box]]] = []
        # The size depends on the room alone, so that the images do not jump during training.
        wanted = min(max(math.sqrt(max(room.width * room.height, 0)) / 7.5, _MIN_TILE), _MAX_TILE)
        across = max(round((room.width + _GAP) / (wanted + _GAP)), 1)
        for group in self.groups:
            if room.height < line or (places and canvas.text_width(group.summary) > room.width):
                break
            y, room = room.top + line / 2, room._replace(top=room.top + line + 3)
            aspect = group.images.shape[1] / group.images.shape[2]
            side = min((room.width + _GAP) // across - _GAP, (room.height - line) // aspect)
            side = side if side >= (wanted * 0.8 if places else 12) else wanted
            boxes = _tile_boxes(canvas, room, len(group.rows), across, side, aspect)
            boxes = [each for each in boxes if each.bottom + line <= room.bottom]
            places.append((group, y, boxes))
            room = room._replace(top=boxes[-1].bottom + line + _GAP if boxes else room.top)
        return places


class Drawing(NamedTuple):
    """What has been drawn on the pad: its image, and its row of X."""

    image: Matrix
    terms: Vector


@dataclass(frozen=True, eq=False)
class PadChart(ImageChart):
    """A square to draw in, the image made from the drawing, and each class's probability."""

    model: Model | None  # None before the first step
    drawing: Drawing | None

    @property
    def title(self) -> str:
        return "Your drawing"

    @cached_property
    def prediction(self) -> tuple[int, Vector] | None:
        """The drawing's predicted label and probabilities."""
        if self.model is None or self.drawing is None:
            return None
        with np.errstate(all="ignore"):
            scores = self.model.theta @ self.drawing.terms[:, None]
        if not np.isfinite(scores).all():
            return None
        return int(self.model.predict(scores)[0]), self.model.probabilities(scores)[:, 0]

    def pad(self, canvas: Canvas, box: Box) -> Box:
        """The square to draw in."""
        return self._layout(canvas, box)[0]

    def tiles(self, canvas: Canvas, box: Box) -> list[Tile]:
        preview = self._layout(canvas, box)[1]
        return [Tile(preview, self.drawing.image)] if self.drawing and preview else []

    def draw(self, canvas: Canvas, box: Box) -> None:
        draw_heading(canvas, box, self.title, ())
        pad, preview, bars = self._layout(canvas, box)
        canvas.fill(pad, GRID.faded(0.6))
        _draw_frame(canvas, pad)
        if self.drawing is None:
            canvas.text("Draw here", *pad.centre, MUTED, "centre", room=pad.width)
            return
        if preview:
            _draw_frame(canvas, preview)
            _draw_label(canvas, preview, "input", preview.width + _GAP, MUTED)
        if self.model and self.prediction:
            _draw_bars(canvas, bars, self.model.problem.classes.names, *self.prediction)
        elif self.model is None:
            y = bars.top + canvas.line_height / 2
            canvas.text("Train first.", bars.left, y, MUTED, room=bars.width)

    def _layout(self, canvas: Canvas, box: Box) -> tuple[Box, Box | None, Box]:
        """The boxes of the pad, of the image if there is room for it, and of the bars."""
        room = self.below_title(canvas, box)
        is_tall = room.height > room.width
        side = (
            min(room.width, room.height * 0.56) if is_tall else min(room.height, room.width * 0.55)
        )
        pad = Box(room.left + 1, room.top, room.left + side // 1 - 1, room.top + side // 1 - 2)
        rest = room._replace(top=pad.bottom + 10) if is_tall else room._replace(left=pad.right + 10)
        height, width = self.drawing.image.shape if self.drawing else (1, 1)
        small = 56 if is_tall else 40
        preview = Box(0, 0, small * min(width / height, 1), small * min(height / width, 1))
        if is_tall and rest.width > 170:
            left, top, rest = (
                rest.left + 1,
                rest.top + 2,
                rest._replace(left=rest.left + small + 12),
            )
        elif rest.height > 7 * canvas.line_height:
            left, top = rest.left + 1, rest.top
            rest = rest._replace(top=top + small + canvas.line_height + _GAP)
        else:
            return pad, None, rest
        return pad, Box(left, top, left + preview.right, top + preview.bottom), rest


def _draw_bars(
    canvas: Canvas, box: Box, names: Sequence[str], predicted: int, probabilities: Vector
) -> None:
    """A bar for each class's probability, or for the likeliest that fit."""
    count = max(int(box.height // canvas.line_height), 1)
    labels = np.argsort(-probabilities, kind="stable")[:count].tolist()
    labels = sorted(labels) if count >= len(names) else labels
    name_room = min(max(canvas.text_width(name, True) for name in names) + 1, box.width * 0.4)
    left, right = box.left + name_room + 5, box.right - canvas.text_width("100%", True) - 5
    for n, label in enumerate(labels):
        y, share = box.top + (n + 0.5) * canvas.line_height, probabilities[label]
        is_top = label == predicted
        colour = TEXT if is_top else MUTED
        canvas.text(names[label], box.left, y, colour, bold=is_top, room=name_room)
        canvas.text(f"{share:.0%}", box.right, y, colour, "right", is_top)
        if right > left:
            canvas.fill(Box(left, y - 4, right, y + 4), GRID)
            canvas.fill(Box(left, y - 4, left + share * (right - left), y + 4), ACCENT)


def _largest_tiles(canvas: Canvas, room: Box, count: int, aspect: float) -> tuple[int, float]:
    """The number of labelled tiles to a line that makes them largest, and their width."""

    def side(across: int) -> float:
        height = (room.height + _GAP) / math.ceil(count / across) - canvas.line_height - _GAP
        return max(min((room.width + _GAP) / across - _GAP, height / aspect) // 1, 1)

    across = max(range(1, count + 1), key=side)
    return across, side(across)


def _tile_boxes(
    canvas: Canvas, room: Box, count: int, across: int, side: float, aspect: float
) -> list[Box]:
    """Boxes in lines, with room for a label under each. `aspect` is their height over width."""
    down = side * aspect + canvas.line_height + _GAP
    corners = (
        (room.left + n % across * (side + _GAP), (room.top + n // across * down) // 1)
        for n in range(count)
    )
    return [Box(x, y, x + side, y + side * aspect) for x, y in corners]


def _draw_frame(canvas: Canvas, box: Box, is_selected: bool = False) -> None:
    out = 1.5 if is_selected else 0.5
    left, top, right, bottom = box.left - out, box.top - out, box.right + out, box.bottom + out
    corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]])
    canvas.line(corners, ACCENT if is_selected else BORDER, 2.5 if is_selected else 1)


def _draw_label(canvas: Canvas, tile: Box, text: str, room: float, colour: Colour = TEXT) -> None:
    y = tile.bottom + canvas.line_height / 2 + 1
    canvas.text(text, tile.centre[0], y, colour, "centre", room=room)
