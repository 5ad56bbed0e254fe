"""Names for the array shapes that the engine passes around."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Cases = NDArray[Any]  # a number of cases for each row; a mask where no row has more than one
NamedArrays = Mapping[str, NDArray[Any]]
