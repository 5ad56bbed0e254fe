"""How the engine's inner loops are compiled: without the GIL, and cached on disk."""

import pickle
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba notices a change only in a function's own file, not in what it calls. Naming the cached
# code after all the source that goes into it keeps an update from running a stale kernel.
_PACKAGE = Path(__file__).parents[2]
_PATTERNS = (
    "training/kernels/*",
    "optimizers/*",
    "training/state",
    "training/objective",
    "data/blocks",
)
SOURCES = [path for pattern in _PATTERNS for path in sorted(_PACKAGE.glob(f"{pattern}.py"))]
_VERSION = f"{zlib.crc32(b''.join(path.read_bytes() for path in SOURCES)):08x}"
_OPTIONS: Any = {
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,  # counting references to arrays would cost more than a step on Iris
}
_INLINED = _OPTIONS | {"forceinline": True}


class _TolerantCache(FunctionCache):
    """Numba's disk cache, changed so that a full disk or a damaged file does not stop training."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def compiled(
    *fastmath: str, helper: bool = False, rare: bool = False
) -> Callable[[Function], Function]:
    """Return a decorator that compiles a function, which must not allocate arrays.

    `fastmath` flags: "contract" allows fused multiply-adds and "reassoc" lets a sum be vectorised.
    Full fastmath would also remove the checks for NaN and infinity. A `helper` is called only from
    other compiled functions. A `rare` one is not inlined, which keeps the hot loop small.
    """

    def compile_function(function: Function) -> Function:
        function.__qualname__ += f"_{_VERSION}"
        options: dict[str, Any] = {"no_cpython_wrapper": helper, "forceinline": not rare}
        kernel: Any = numba.njit(nogil=True, fastmath=set(fastmath), **options, **_OPTIONS)(
            function
        )
        if not helper:
            with suppress(RuntimeError):  # no folder can be written to, so each launch compiles
                kernel._cache = _TolerantCache(function)  # type: ignore[no-untyped-call] # noqa: SLF001
        return cast(Function, kernel)

    return compile_function


def by_type(versions: Mapping[Any, Callable[..., Any]]) -> Callable[..., Any]:
    """Return a function that dispatches on the class of its first argument, a NamedTuple.

    The version is chosen at compile time, so a run neither compiles nor pays for the others.
    """

    def call(first: Any, *rest: Any) -> Any:
        return versions[type(first)](first, *rest)

    def choose(first: Any, *rest: Any) -> Callable[..., Any]:
        return versions[first.instance_class]

    overload(call, jit_options=_INLINED, strict=False)(choose)
    return call


def allow_in_kernels(function: Callable[..., Any], body: Callable[..., Any] | None = None) -> None:
    """Let compiled code call a plain Python function. A `body` is compiled in its place."""
    overload(function, jit_options=_INLINED, strict=False)(lambda *_: body or function)
