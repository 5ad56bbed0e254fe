"""Names for the array shapes that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Memory = tuple[NDArray[Any], ...]  # what an optimizer carries from one step to the next
