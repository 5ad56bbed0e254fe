"""The window. This folder is installed as `logreg_lab`, so its own imports are relative."""

from typing import TYPE_CHECKING, Any

from .system_check import load_system_icu

if TYPE_CHECKING:
    from .hosted import show
else:

    def __getattr__(name: str) -> Any:
        """Import `show` at its first use, so that the command starts without the engine."""
        if name != "show":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .hosted import show

        return show


__all__ = ["show"]

load_system_icu()  # here, because every module that imports Qt is imported after this one
