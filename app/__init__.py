"""The window. This folder is installed as `logreg_lab`, so its own imports are relative."""

from typing import TYPE_CHECKING, Any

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
