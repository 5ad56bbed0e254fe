"""How the engine's inner loops are compiled: without the GIL, and cached on disk."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from logreg_core.data.blocks import BLOCK

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba notices a change only in a function's own file, not in what it calls. Naming the cached
# code after all of this folder's source keeps an update from running a stale kernel.
_SOURCE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_VERSION = f"{zlib.crc32(_SOURCE, BLOCK):08x}"


def compiled(*fastmath: str, helper: bool = False) -> Callable[[Function], Function]:
    """Compile a function that allocates nothing, with only the named floating-point liberties.

    "contract" allows fused multiply-adds and "reassoc" lets a sum run in vector lanes. Blanket
    fastmath would also remove the checks for NaN and infinity. A `helper` is called only from
    other compiled functions.
    """

    def compile_function(function: Function) -> Function:
        function.__qualname__ += f"_{_VERSION}"
        options: dict[str, Any] = {
            "nogil": True,
            "cache": not helper,
            "fastmath": set(fastmath),
            "error_model": "numpy",
            "forceinline": True,
            "no_cfunc_wrapper": True,
            "no_cpython_wrapper": helper,
            "_nrt": False,  # counting references to arrays would cost more than a step on Iris
        }
        return cast(Function, numba.njit(**options)(function))

    return compile_function
