"""Grids from the engine, as images in the colours of the classes."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtGui import QColor, QImage

from logreg_core.analysis.boundary import Shading
from logreg_core.analysis.crowd import Density
from logreg_core.arrays import Matrix

from ..markers import colour_of


def shading_picture(shading: Shading, levels: Sequence[int], strongest: float) -> QImage:
    """The winning class's colour, fading out towards the boundary."""
    return _picture(_colours(levels)[shading.predicted], strongest * (0.18 + 0.82 * shading.margin))


def density_picture(density: Density, levels: Sequence[int]) -> QImage:
    opacity = np.where(density.strength > 0, 0.4 + 0.6 * density.strength, 0)
    return _picture(density.shares @ _colours(levels), opacity)


def _colours(levels: Sequence[int]) -> Matrix:
    return np.array([(c.red(), c.green(), c.blue()) for c in map(colour_of, levels)], float)


def _picture(colours: Matrix, opacity: Matrix) -> QImage:
    height, width = opacity.shape
    pixels = np.empty((height, width, 4), np.uint8)
    pixels[::-1, :, :3] = colours  # an image's first row is its top one
    pixels[::-1, :, 3] = 255 * opacity
    image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def tint_picture(depth: Matrix, colour: QColor, strongest: float) -> QImage:
    return _picture(
        np.array([colour.red(), colour.green(), colour.blue()], float), strongest * depth**1.5
    )
