"""How the engine's inner loops are compiled: without the GIL, and cached on disk."""

import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

from logreg_core.data.blocks import BLOCK

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba notices a change only in a function's own file, not in what it calls. Naming the cached
# code after all of this folder's source keeps an update from running a stale kernel.
_SOURCE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
_VERSION = f"{zlib.crc32(_SOURCE, BLOCK):08x}"
_OPTIONS: Any = {
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,  # counting references to arrays would cost more than a step on Iris
}


def compiled(
    *fastmath: str, helper: bool = False, rare: bool = False
) -> Callable[[Function], Function]:
    """Compile a function that allocates nothing, with only the named floating-point liberties.

    "contract" allows fused multiply-adds and "reassoc" lets a sum run in vector lanes. Blanket
    fastmath would also remove the checks for NaN and infinity. A `helper` is called only from
    other compiled functions. A `rare` one is not inlined, where it would crowd the hot loop.
    """

    def compile_function(function: Function) -> Function:
        function.__qualname__ += f"_{_VERSION}"
        own: dict[str, Any] = {
            "cache": not helper,
            "no_cpython_wrapper": helper,
            "forceinline": not rare,
        }
        return cast(
            Function, numba.njit(nogil=True, fastmath=set(fastmath), **own, **_OPTIONS)(function)
        )

    return compile_function


def by_kind(versions: Mapping[Any, Callable[..., Any]]) -> Callable[..., Any]:
    """One function that runs the version for the class of its first argument, a NamedTuple.

    The choice is made while compiling, so a run neither compiles nor pays for the other versions.
    """

    def call(first: Any, *rest: Any) -> Any:
        return versions[type(first)](first, *rest)

    def choose(first: Any, *rest: Any) -> Callable[..., Any]:
        return versions[first.instance_class]

    overload(call, jit_options=_OPTIONS | {"forceinline": True}, strict=False)(choose)
    return call


def uncompiled(function: Function) -> Function:
    return cast(Function, function.py_func)  # type: ignore[attr-defined]
