"""Turning strokes of the pointer into an image like those of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from logreg_core.arrays import Mask, Matrix, Vector

_FINE_SIZE = 56  # strokes are drawn on a grid of about this side, and then averaged down
_MAX_SEGMENTS = 150
_INK = 0.25  # an image with no pixel above this is blank


@dataclass(frozen=True, eq=False)
class ImageStyle:
    """How a table's images were prepared, as measured on a sample. Pairs are (x, y), in pixels."""

    shape: tuple[int, int]  # height and width of an image
    size: Vector  # the upper quartile of the ink's bounding box
    centre: Vector
    is_by_mass: Mask  # for each axis, whether images are centred by mass or by bounding box
    thickness: float

    @classmethod
    def of(cls, images: Matrix) -> Self:
        """Measure (images, height, width), from 0 for the background to 1 for full ink."""
        has_ink = images.max(axis=(1, 2)) > _INK
        images = images[has_ink] if has_ink.any() else np.ones_like(images)
        starts, ends = _bounding_boxes(images)
        of_mass, of_box = _centres_of_mass(images), (starts + ends) / 2
        is_by_mass = of_mass.std(axis=0) < of_box.std(axis=0)
        return cls(
            shape=images.shape[1:],
            size=np.percentile(ends - starts, 75, axis=0),
            centre=np.where(is_by_mass, of_mass, of_box).mean(axis=0),
            is_by_mass=is_by_mass,
            thickness=float(np.median(_thickness(images))),
        )

    def image_of(self, strokes: Sequence[Matrix]) -> Matrix:
        """Crop, scale, thicken and centre strokes, each (points, 2) in any unit, with y down."""
        ends = _segments(strokes)
        low, high = ends.min(axis=(0, 1)), ends.max(axis=(0, 1))
        size = np.maximum(high - low, 1e-9)
        ends = ends - (low + high) / 2
        pen, shift = 0.7 * self.thickness, self.centre
        # The pen's width changes the size and the centre of mass, so the three are refined in turn.
        for _ in range(4):
            image = self._rendered(ends * self._scale(size, pen) + shift, pen)
            if image.any():
                shift = shift + self.is_by_mass * (self.centre - _centres_of_mass(image[None])[0])
                pen *= self.thickness / _thickness(image[None])[0]
        return image

    def _scale(self, size: Vector, pen: float) -> Vector:
        """Factors that give the usual height. A wide drawing is narrowed, by up to a half."""
        across, down = np.maximum(self.size - pen, 1) / size
        return np.array([min(across, down), min(2 * across, down)])

    def _rendered(self, ends: Matrix, pen: float) -> Matrix:
        """The share of each pixel that lies within half a pen's width of a segment."""
        height, width = self.shape
        fine = max(1, _FINE_SIZE // max(self.shape))
        x, y = ((np.arange(side * fine, dtype=np.float32) + 0.5) / fine for side in (width, height))
        (x0, y0), (dx, dy) = (
            each.T.astype(np.float32) for each in (ends[:, 0], ends[:, 1] - ends[:, 0])
        )
        x, y = x[:, None] - x0, y[:, None, None] - y0
        along = ((x * dx + y * dy) / (dx**2 + dy**2 + 1e-12)).clip(0, 1)
        distances = np.sqrt(((x - along * dx) ** 2 + (y - along * dy) ** 2).min(axis=2))
        covered = (0.5 + fine * (pen / 2 - distances)).clip(0, 1)
        return np.asarray(covered.reshape(height, fine, width, fine).mean(axis=(1, 3)), float)


def _segments(strokes: Sequence[Matrix]) -> Matrix:
    """The ends of the strokes' segments, (segments, 2, 2). A long drawing skips some points."""
    stride = 1 + sum(map(len, strokes)) // _MAX_SEGMENTS
    paths = (np.vstack((each[::stride], each[-1:])) for each in strokes)
    return np.concatenate([np.stack((path[:-1], path[1:]), axis=1) for path in paths])


def _bounding_boxes(images: Matrix) -> tuple[Matrix, Matrix]:
    """Where the ink starts and ends, each (images, 2). A faint edge counts as part of a pixel."""

    def margins(profiles: Matrix) -> Vector:
        reached = np.maximum.accumulate(profiles, axis=1)
        return np.asarray((1 - reached / reached[:, -1:]).sum(axis=1))

    profiles = images.max(axis=1), images.max(axis=2)
    ends = [each.shape[1] - margins(each[:, ::-1]) for each in profiles]
    return np.column_stack([margins(each) for each in profiles]), np.column_stack(ends)


def _centres_of_mass(images: Matrix) -> Matrix:
    """Each image's (x, y), as (images, 2)."""
    profiles = images.sum(axis=1), images.sum(axis=2)
    return np.array(
        [each @ (np.arange(each.shape[1]) + 0.5) / each.sum(axis=1) for each in profiles]
    ).T


def _thickness(images: Matrix) -> Vector:
    """Each image's stroke width: twice the area of its ink, over the length of its outline."""
    # Squaring discounts grey, or a blurred stroke would count as a wide one.
    down, across = np.gradient(np.pad(images, ((0, 0), (1, 1), (1, 1))), axis=(1, 2))
    return np.asarray(2 * (images**2).sum(axis=(1, 2)) / np.hypot(down, across).sum(axis=(1, 2)))
